"""Compiled: games that agree with all that one seat has seen."""
