"""The one implementation of the rules, compiled by Numba.

Nothing here checks its arguments. The Python modules beside this package validate first.
"""
