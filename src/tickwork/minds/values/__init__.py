"""The numbers that a mind believes, and how it works out formulas on them."""
