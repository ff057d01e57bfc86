"""The one language of conditions, numbers and effects, which truth and minds both evaluate."""
