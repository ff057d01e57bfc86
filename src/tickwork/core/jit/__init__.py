"""How a kernel becomes machine code, or runs as plain Python."""
