"""A match with people in it: turns, bots, saves and what is said. It draws no screen."""
