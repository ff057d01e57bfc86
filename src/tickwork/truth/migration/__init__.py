"""Truth under another model, or from an earlier release."""
