"""What a seat knows, as arrays: each kind of observation, and the spaces."""
