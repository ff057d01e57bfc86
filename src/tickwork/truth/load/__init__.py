"""From the forms of a world to its state at tick 0."""
