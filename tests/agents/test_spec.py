"""Names, paths and their options."""

import shutil
from pathlib import Path

import pytest

from wildsuit import evaluate, load_agent, make_rules
from wildsuit.agents.networks.bot import NetworkAgent
from wildsuit.agents.networks.shipped import FOLDER, shipped_bot
from wildsuit.agents.spec import from_anywhere, names_code, parse_spec

BOT = FOLDER / "crazy-eights.safetensors"


@pytest.fixture(autouse=True)
def in_a_folder_with_a_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("run").mkdir()
    shutil.copy(BOT, "run/bot.safetensors")


@pytest.mark.parametrize(
    ("spec", "name", "options", "is_code"),
    [
        (" Trained:temperature=1 ", "trained", "temperature=1", False),
        (r"C:\runs\lr=3\bot.safetensors", r"C:\runs\lr=3\bot.safetensors", "", False),
        ("C:/runs/a.zip:temperature=1", "C:/runs/a.zip", "temperature=1", False),
        (r"C:\nets.py:Net", r"C:\nets.py:Net", "", True),
        ("nets:Net.best:temperature=1", "nets:Net.best", "temperature=1", True),
        ("run:temperature=1", "run", "temperature=1", False),
        ("run:Agent", "run:Agent", "", True),
    ],
)
def test_a_spec_is_split_into_its_name_and_options(spec, name, options, is_code):
    assert (*parse_spec(spec)[:2], names_code(spec)) == (name, options, is_code)


def test_a_path_object_never_names_code():
    Path("nets.py").write_text("open('mark', 'w')")
    for spec in ("nets.py:Net", "nets.py:Net:temperature=1"):
        with pytest.raises(ValueError, match="No such file"):
            load_agent(Path(spec))
    assert not Path("mark").exists()


def test_a_path_keeps_its_options_when_it_is_made_absolute():
    Path("ppo.zip").touch()
    Path("simple").touch()
    assert from_anywhere("run:temperature=1") == f"{Path.cwd() / 'run'}:temperature=1"
    assert from_anywhere("ppo") == str(Path.cwd() / "ppo.zip")
    assert [from_anywhere(spec) for spec in ("simple", "nets:Net")] == ["simple", "nets:Net"]


def points(agent):
    return evaluate(agent, "simple", games=200, seed=0).points


def test_options_take_effect():
    rules = make_rules()
    sampling = NetworkAgent("", shipped_bot(rules), temperature=2)
    assert points("trained: Temperature = 2") == points(sampling) != points("trained")
    assert points("run:temperature=2") == points(f"{BOT}:temperature=2") != points("run")
    with pytest.raises(AttributeError, match="load it with :temperature"):
        sampling.temperature = 0  # It would state other probabilities than it plays by.
    for_points = NetworkAgent("", shipped_bot(rules, "points"))
    assert points("trained:objective=points") == points(for_points) != points("trained")


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("trained:temperature=hot", "temperature must be a number, not 'hot'"),
        ("trained:temperature=-1", "temperature must be a number from 0"),
        ("trained:temperature=nan", "temperature must be a number from 0"),
        ("trained:temprature=1", "did you mean 'temperature'"),
        ("trained:objective=fun", "unknown objective"),
        ("trained:temperature=1,temperature=2", "given twice"),
        ("simple:fast", "takes no options"),
        ("expert:points", "look like objective=points"),
        ("expert:objective=fun", "unknown objective"),
        ("expert:simulations=many", "whole number"),
        ("expert:simulations=0", "simulations"),
        ("traned:temperature=1", "did you mean 'trained'"),
        ("run:objective=points", "unknown run option 'objective'"),
        ("run/bot.safetensors:temperature", "look like temperature=1"),
        ("runs/none:temperature=1", "^runs/none: no such file"),
        ("arena_agents:FirstMove:temperature=1", "takes no options"),
    ],
)
def test_a_bad_option_gets_its_cause(spec, cause):
    with pytest.raises(ValueError, match=cause):
        load_agent(spec)


def test_an_object_that_is_no_agent_is_told_what_one_is():
    with pytest.raises(ValueError, match=r"^\[1\] is not an agent.*torch.nn.Module"):
        load_agent([1])
