"""Every test runs with Numba's bounds checks on. They have a cache folder of their own."""

import os

import pytest

os.environ["NUMBA_BOUNDSCHECK"] = "1"


@pytest.fixture(autouse=True)
def no_notice_of_compiling(monkeypatch):
    """What a command says must not depend on what earlier tests have left in the cache."""
    monkeypatch.setattr("wildsuit.commands._announce_compiling", lambda: None)
