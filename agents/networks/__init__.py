"""Networks as players: their inputs, their forward pass and their files."""
