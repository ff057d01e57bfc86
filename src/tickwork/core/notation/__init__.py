"""How worlds are written: text, S-expressions, names, and terms as kernels hold them."""
