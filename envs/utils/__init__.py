"""Small helpers that know nothing of the games."""
