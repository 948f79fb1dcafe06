"""Machine code is cached, and stale machine code never runs."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
# A kernel of the agents, whose answer comes from a neighbouring file and from the engine.
PROBE = """
from wildsuit.envs.compiler.jit import kernel
from wildsuit.envs.engine.rng import keyed
import wildsuit.agents.scripted.neighbour as near

@kernel
def probe(key):
    return keyed(key, near.INDEX)
"""
SCRIPT = """
import json
from wildsuit.agents.scripted.probe import probe
from wildsuit.envs.engine.single import random_at
answers = random_at(1, 1), probe(1)
print(json.dumps([*answers, [bool(each.stats.cache_hits) for each in (random_at, probe)]]))
"""


@pytest.fixture
def copy(tmp_path):
    """The source, laid out as it is installed, for a test to edit."""
    package, skipped = tmp_path / "wildsuit", shutil.ignore_patterns("__pycache__", "weights")
    package.mkdir()
    for name in ("envs", "agents"):
        shutil.copytree(ROOT / name, package / name, ignore=skipped)
    (package / "__init__.py").touch()
    (package / "agents/scripted/probe.py").write_text(PROBE)
    (package / "agents/scripted/neighbour.py").write_text("INDEX = 1")
    return package


def run(package, cache="cache", script=SCRIPT, **switches):
    """The engine's answer, the agents' answer, and whether each came from the cache."""
    variables = os.environ | {"NUMBA_CACHE_DIR": str(package.parent / cache)}
    variables |= {"NUMBA_BOUNDSCHECK": "0"} | switches  # As users have it.
    command = [sys.executable, "-B", "-c", script]
    return json.loads(subprocess.check_output(command, cwd=package.parent, env=variables))


def test_an_edit_to_a_callee_in_another_file_takes_effect(copy):
    first, _, _ = run(copy)
    assert run(copy) == [first, first, [True, True]]

    rng = copy / "envs/engine/rng.py"
    rng.write_text(rng.read_text().replace("(index + 1)", "(index + 2)"))
    second, agents_second, _ = run(copy)
    assert first != second == agents_second

    (copy / "agents/scripted/neighbour.py").write_text("INDEX = 0")
    assert run(copy) == [second, first, [True, False]]


def test_an_edit_while_a_program_runs_leaves_nothing_stale(copy):
    neighbour = copy / "agents/scripted/neighbour.py"
    edit = f"open({str(neighbour)!r}, 'w').write('INDEX = 0')\nanswers ="
    engines, agents, _ = run(copy, script=SCRIPT.replace("answers =", edit))
    assert engines == agents != run(copy)[1]


def test_code_that_was_compiled_for_debugging_is_kept_apart(copy):
    first, _, _ = run(copy)
    for switch in ({"NUMBA_OPT": "0"}, {"NUMBA_BOUNDSCHECK": "1"}):
        assert run(copy, **switch) == [first, first, [False, False]]


def test_it_runs_where_no_cache_can_be_written(copy):
    engines, agents, cached = run(copy, cache="wildsuit/__init__.py/cache")
    assert engines == agents and cached == [False, False]
    assert not list(copy.rglob("*.nbc"))


def test_a_command_says_when_it_compiles_and_only_then(tmp_path):
    script = """
from wildsuit.commands import main
from wildsuit.envs.engine.single import random_at
main(["rules"]), main(["rules"]), random_at(1, 1)
"""
    variables = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    for notices in (1, 0):
        done = subprocess.run([sys.executable, "-c", script], env=variables, capture_output=True)
        assert (done.returncode, done.stderr.count(b"Compiling")) == (0, notices)


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[:4096] + bytes(4096) + data[8192:],  # As after a power cut.
        lambda data: data[: len(data) // 2],
    ],
)
def test_a_damaged_file_costs_one_compile(copy, damage):
    first, _, _ = run(copy)
    for file in (copy.parent / "cache").iterdir():
        file.write_bytes(damage(file.read_bytes()))
    assert run(copy) == [first, first, [False, False]]
    assert run(copy) == [first, first, [True, True]]
