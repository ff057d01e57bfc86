"""What everything stands on: kernels, state, terms, the reader and the substrate plug."""
