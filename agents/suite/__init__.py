"""The benchmark's frozen tasks, and the matches that measure an agent at one."""
