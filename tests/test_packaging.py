"""What a wheel holds, and what importing the package costs."""

import importlib.util
import pkgutil
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest

import wildsuit
from wildsuit.commands import COMMANDS, main

ROOT = Path(__file__).parents[1]
HOMES = {"app": "wildsuit", "envs": "wildsuit/envs", "agents": "wildsuit/agents"}
MAX_WEIGHT_BYTES = 5_000_000


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A plain copy of the clone, installed nowhere."""
    skipped = shutil.ignore_patterns("__pycache__")
    copy = tmp_path_factory.mktemp("source")
    for folder in HOMES:
        shutil.copytree(ROOT / folder, copy / folder, symlinks=True, ignore=skipped)
    for name in ("pyproject.toml", "README.md", "LICENSE", "play.py", "train.py"):
        shutil.copy(ROOT / name, copy)
    return copy


@pytest.fixture(scope="module")
def wheel(source):
    build = "from setuptools.build_meta import build_wheel; build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=source, check=True, capture_output=True)
    with zipfile.ZipFile(next(source.glob("dist/*.whl"))) as archive:
        return {member.filename: member.file_size for member in archive.infolist()}


def test_the_wheel_has_every_file_of_the_source(source, wheel):
    expected = {
        f"{home}/{file.relative_to(source / folder).as_posix()}"
        for folder, home in HOMES.items()
        for file in (source / folder).rglob("*.*")
    }
    assert {name for name in wheel if name.startswith("wildsuit/")} == expected
    assert "wildsuit/py.typed" in expected


def test_the_wheel_adds_one_name_and_its_licence(wheel):
    record = f"wildsuit-{wildsuit.__version__}.dist-info"
    assert {name.split("/")[0] for name in wheel} == {"wildsuit", record}
    assert f"{record}/licenses/LICENSE" in wheel


def test_the_shipped_bots_stay_small(wheel):
    assert (
        0 < sum(wheel[name] for name in wheel if name.endswith(".safetensors")) <= MAX_WEIGHT_BYTES
    )


def test_the_pinned_torch_is_one_that_the_package_allows():
    from packaging.requirements import Requirement

    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    allowed = {each.name: each.specifier for each in map(Requirement, project["dependencies"])}
    pin = Requirement((ROOT / "constraints.txt").read_text().splitlines()[-1])
    assert next(iter(pin.specifier)).version in allowed[pin.name]
    linux = {"sys_platform": "linux", "python_version": "3.11"}
    assert pin.marker.evaluate(linux)
    for other in ({"sys_platform": "darwin"}, {"python_version": "3.15"}):
        assert not pin.marker.evaluate(linux | other)


def test_every_public_name_exists_and_has_a_docstring():
    assert [name for name in wildsuit.__all__ if not getattr(wildsuit, name).__doc__] == []


def test_help_needs_no_heavy_library():
    script = """
import contextlib, sys
from wildsuit.commands import COMMANDS, main
for command in COMMANDS:
    with contextlib.suppress(SystemExit):
        main([command, "--help"])
sys.exit(" ".join({"numba", "torch", "textual"} & set(sys.modules)) or 0)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.count("usage: wildsuit") == len(COMMANDS)


def test_the_source_has_no_symbolic_link(source):
    """Git for Windows would check one out as a text file."""
    assert [file for file in source.rglob("*") if file.is_symlink()] == []


@pytest.mark.parametrize("command", ["train", "play"])
def test_the_launchers_run(command, tmp_path):
    words = [sys.executable, ROOT / f"{command}.py", "--help"]
    said = subprocess.check_output(words, cwd=tmp_path, text=True)
    assert said.startswith(f"usage: wildsuit {command}")


def test_the_package_holds_nothing_else_of_the_clone():
    inside = {module.name for module in pkgutil.iter_modules(wildsuit.__path__)}
    assert {"envs", "agents"} <= inside and not inside & {"tests", "benchmarks", "train", "app"}
    assert importlib.util.find_spec("wildsuit.tests") is None


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="it needs a device that is always full")
def test_output_to_a_full_disk_gets_one_message(monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    with Path("/dev/full").open("w") as full:
        command = [sys.executable, "-m", "wildsuit", "rules"]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 2 and done.stderr.count("\n") == 1


def test_a_command_runs_with_its_output_closed(monkeypatch):
    monkeypatch.setattr(sys, "stdout", None)
    assert main(["rules"]) == 0
