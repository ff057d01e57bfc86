"""From the forms of a world to the tables that minds run on."""
