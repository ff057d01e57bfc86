"""What a world is made from, and the ways of making one."""
