"""The shipped bots. docs/bots.md has the command that made each."""
