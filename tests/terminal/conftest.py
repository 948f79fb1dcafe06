"""Every terminal test has a data folder of its own, and a terminal that prefers nothing."""

import io

import pytest

from wildsuit.commands import main


@pytest.fixture(autouse=True)
def data(tmp_path, monkeypatch):
    monkeypatch.setenv("WILDSUIT_DATA_DIR", str(tmp_path / "data"))
    monkeypatch.setenv("COLUMNS", "80")
    for name in ("NO_COLOR", "FORCE_COLOR", "TTY_COMPATIBLE"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path / "data"


@pytest.fixture
def wildsuit(capsys, monkeypatch):
    """Run a command on typed text or on a stream, and give its status, output and errors."""

    def run(*argv, typed=""):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed) if isinstance(typed, str) else typed)
        status = main([str(each) for each in argv])
        out, err = capsys.readouterr()
        return (
            status,
            out,
            "".join(
                line for line in err.splitlines(keepends=True) if not line.startswith("Compiling")
            ),
        )

    return run
