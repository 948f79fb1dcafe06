"""The game in a terminal: one controller, and two front ends that know no rule."""
