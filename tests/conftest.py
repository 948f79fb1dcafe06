"""Every test runs with Numba's bounds checks on. They have a cache folder of their own."""

import os

os.environ["NUMBA_BOUNDSCHECK"] = "1"
