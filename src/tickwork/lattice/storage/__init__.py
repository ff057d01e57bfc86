"""How nodes are kept: registers, in tiles, in chunks."""
