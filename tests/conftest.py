"""Every test runs with Numba's bounds checks on. They have a cache folder of their own."""

import gc
import importlib.util
import io
import os
import signal

import pytest
from forked import preload_libraries

os.environ.setdefault("NUMBA_BOUNDSCHECK", "1")
# The tests already run side by side, and idle threads of torch or NumPy spin on the other cores.
os.environ["OMP_NUM_THREADS"] = "1"
preload_libraries()
# With torch loaded a full collection takes a fifth of a second, and Python's defaults make many.
gc.set_threshold(50_000, 20, 20)


def pytest_runtest_setup(item):
    for marker in item.iter_markers("extras"):
        if importlib.util.find_spec(*marker.args) is None:
            pytest.skip(f"it needs {marker.args[0]}: run make test-extras")


@pytest.fixture(autouse=True, scope="session")
def ctrl_c_works():
    """A shell starts background jobs with Ctrl-C ignored, and a test of it would never end."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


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
    """A process that compiles the search would outlive its test, and slow down the next ones."""
    monkeypatch.setattr("wildsuit.controller.warm_up.start", lambda: None)


@pytest.fixture
def no_pictures(monkeypatch):
    """Drawing a run's curve takes longer than the shortest trainings do."""
    draw_curve = "wildsuit.agents.training.trainer.draw_curve"
    monkeypatch.setattr(draw_curve, lambda history, *_: b"%d" % len(history))


@pytest.fixture
def doubles_by_default():
    import torch

    torch.set_default_dtype(torch.float64)
    yield
    torch.set_default_dtype(torch.float32)
