"""A Ray cluster gives exactly the local results. ray_scenario.py does the work, in isolation."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

import wildsuit

# No network but loopback. With a process namespace too, every Ray process ends with the scenario.
ISOLATED = "unshare --map-root-user --net --uts --pid --fork --kill-child --mount-proc".split()
SCENARIO = [*ISOLATED, sys.executable, str(Path(__file__).parents[2] / "ray_scenario.py")]
needs_ray = pytest.mark.extras("ray")


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    if shutil.which("unshare") is None:
        pytest.skip("Ray is only started in a network namespace, and there is no unshare here")
    trial = subprocess.run(SCENARIO, capture_output=True, text=True)
    if trial.returncode:
        pytest.skip(f"Ray is only started in a loopback namespace: {trial.stderr.strip()}")
    folder = tmp_path_factory.mktemp("cluster")
    environment = os.environ | {"TMPDIR": str(folder)}
    with tempfile.TemporaryDirectory() as short:  # Ray's sockets need a short path.
        subprocess.run([*SCENARIO, short], cwd=folder, env=environment, check=True, timeout=400)
    return json.loads((folder / "seen.json").read_text())


@pytest.mark.parametrize("work", ["match", "line-up", "tournament", "models", "sweep"])
@needs_ray
def test_two_nodes_give_the_local_result_with_agents_they_never_saw(seen, work):
    assert seen[work]["away"] == seen[work]["here"]


@needs_ray
def test_a_sweeps_bots_come_home(seen):
    assert len(set(seen["sweep"]["away"]["weights"])) == 2


@needs_ray
def test_losing_a_node_that_holds_deals_changes_nothing(seen):
    assert seen["worker status"] == -signal.SIGKILL
    assert seen["lost node"]["away"] == seen["lost node"]["here"]


@needs_ray
def test_a_failure_on_a_node_leaves_its_record_here(seen):
    assert seen["failure"]["agent"] == "Unlucky"
    assert "out of luck" in json.loads(seen["failure"]["record"])["note"]
    assert seen["client's failure"] == seen["failure"]


@needs_ray
def test_a_live_model_travels_without_its_buffer(seen):
    assert seen["bytes of a model"] < 2_000_000


@needs_ray
def test_an_interrupted_match_has_its_results_so_far(seen):
    assert seen["interrupted"]["games"] > 0 and not seen["interrupted"]["complete"]


@needs_ray
def test_an_agent_that_cannot_travel_is_named(seen):
    assert seen["cannot travel"].startswith("ValueError: Always cannot be sent to a cluster")


@needs_ray
def test_the_flag_prints_the_same_clean_json(seen):
    here, away = seen["command"]["here"], seen["command"]["away"]
    assert away["status"] == 0, away["stderr"]
    assert json.loads(away["stdout"]) == json.loads(here["stdout"])


@needs_ray
def test_an_address_with_no_cluster_is_refused(seen):
    assert seen["no cluster"]["status"] == 2
    assert seen["no cluster"]["stderr"].startswith("wildsuit: no Ray cluster answers at")


def test_without_ray_the_message_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    with pytest.raises(ValueError, match=r'pip install "\.\[ray\]"'):
        wildsuit.Cluster()
