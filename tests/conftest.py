"""Every test runs with Numba's bounds checks on. They have a cache folder of their own."""

import io
import os

import pytest

os.environ["NUMBA_BOUNDSCHECK"] = "1"


@pytest.fixture(autouse=True)
def no_notice_of_compiling(monkeypatch):
    """What a command says must not depend on what earlier tests have left in the cache."""
    monkeypatch.setattr("wildsuit.commands._announce_compiling", lambda: None)


@pytest.fixture(autouse=True)
def data(tmp_path, monkeypatch):
    """A data folder of the test's own, and a terminal that prefers nothing."""
    monkeypatch.setenv("WILDSUIT_DATA_DIR", str(tmp_path / "data"))
    for name in ("NO_COLOR", "FORCE_COLOR", "TTY_COMPATIBLE"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path / "data"


@pytest.fixture
def wildsuit(capsys, monkeypatch):
    """Run a command on typed text, 80 columns wide, and give its status, output and errors."""
    from wildsuit.commands import main

    def run(*argv, typed=""):
        monkeypatch.setenv("COLUMNS", "80")
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        return main([str(each) for each in argv]), *capsys.readouterr()

    return run


@pytest.fixture(autouse=True)
def no_warm_up(monkeypatch):
    """A thread that compiles the search would outlive its test, and slow down the next ones."""
    monkeypatch.setattr("wildsuit.controller.warm_up.start", lambda view: None)
