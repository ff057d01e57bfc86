"""The moore26 lattice, exactly conserved."""
