"""One game or match as users hold it: dealt here, typed in, or followed at a real table."""
