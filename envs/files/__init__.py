"""What is read from and written to disk: records, rules files, and the plumbing of both."""
