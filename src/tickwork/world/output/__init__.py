"""What leaves a running world: records, tables, curves and replies."""
