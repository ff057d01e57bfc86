"""Lists, maps, heaps and sets that kernels can use."""
