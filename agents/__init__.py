"""Whatever chooses moves, and what trains and measures it."""
