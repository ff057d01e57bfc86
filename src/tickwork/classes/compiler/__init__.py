"""From the bytecode of a user's classes to machine code that does what the Python says."""
