"""The one implementation of the rules, compiled by Numba.

Nothing here checks its arguments. Its callers in Python validate first.
"""
