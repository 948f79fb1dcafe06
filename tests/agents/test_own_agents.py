"""Users' own agents in the arena, and what happens when they fail."""

import re
import tempfile

import arena_agents
import pytest
from arena_agents import Always, FirstMove, Quitter, Seeded, Tiring, Unlucky

from wildsuit import AgentFailure, IllegalMove, evaluate, exploit, sweep, tournament
from wildsuit.envs.files.record import Record

pytestmark = pytest.mark.usefixtures("no_pictures")

TINY = {"tables": 16, "rollout": 8, "width": 8}
EVERYWHERE = {
    "evaluate": lambda agent, _: evaluate(agent, "simple", games=20, seed=1).points,
    "opponent": lambda agent, _: evaluate("simple", agent, games=20, seed=1).points,
    "tournament": lambda agent, _: tournament(["simple", agent], games=20, seed=1).points,
    "exploit": lambda agent, _: (
        exploit(agent, steps=200, settings=TINY, games=20, seed=1).match.points
    ),
    "sweep": lambda agent, folder: _swept(folder, grid=TINY | {"opponent": agent}),
    "against": lambda agent, folder: _swept(folder, grid=TINY, against=agent),
}


def _swept(folder, **terms):
    return sweep(folder, seeds=1, steps=200, games=20, seed=1, **terms).settings[0].points


@pytest.fixture(autouse=True)
def records_in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))


@pytest.mark.parametrize("where", EVERYWHERE)
def test_a_module_a_file_and_an_object_are_the_same_agent(where, tmp_path):
    spellings = ["arena_agents:Seeded", f"{arena_agents.__file__}:Seeded", Seeded()]
    results = [EVERYWHERE[where](agent, tmp_path / str(n)) for n, agent in enumerate(spellings)]
    assert results[0] == results[1] == results[2]


@pytest.mark.parametrize("where", EVERYWHERE)
def test_an_agent_that_raises_leaves_a_record_that_makes_it_raise_again(where, tmp_path):
    with pytest.raises(AgentFailure) as caught:
        EVERYWHERE[where]("arena_agents:Unlucky", tmp_path / "sweep")
    failure = caught.value
    assert str(failure).startswith("arena_agents:Unlucky raised KeyError: 'out of luck'")
    assert "arena_agents.py, line" in str(failure) and str(failure.record) in str(failure)

    record, agent = Record.load(failure.record), Unlucky()
    assert record.names[record.game.to_move] == "arena_agents:Unlucky"
    agent.reseed(int(re.search(r"reseed\((\d+)\)", record.note)[1]))
    with pytest.raises(KeyError):
        agent.choose(record.game.view(record.game.to_move))


@pytest.mark.parametrize("move", ["challenge", "nonsense", "", None, 7, b"draw", "x" * 10**6])
def test_an_illegal_move_is_named_and_the_record_refuses_it_too(move):
    with pytest.raises(AgentFailure, match=r"^Always played the illegal move") as caught:
        evaluate("simple", Always(move), "uno", players=3, seed=0)
    assert len(str(caught.value)) < 600
    with pytest.raises(IllegalMove):
        Record.load(caught.value.record).game.play(move)


def test_an_agent_cannot_end_the_program():
    with pytest.raises(AgentFailure, match="Quitter raised SystemExit"):
        evaluate(Quitter(), "simple")


def test_a_failure_in_training_has_a_record_too():
    with pytest.raises(AgentFailure, match=r"^Tiring raised ZeroDivisionError") as caught:
        exploit(Tiring(), steps=5000, settings=TINY)
    assert not Record.load(caught.value.record).game.over


def test_the_cause_is_told_when_no_record_can_be_written(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    with pytest.raises(AgentFailure, match=r"out of luck.* was not saved"):
        evaluate(Unlucky(), "simple", seed=0)


def test_a_failures_message_cannot_steer_the_terminal():
    agent = Always("nonsense")
    agent.name = "\x1b[2Jloud"
    with pytest.raises(AgentFailure) as caught:
        evaluate(agent, "simple")
    assert str(caught.value).startswith(r"\x1b[2Jloud played")


def test_scribbling_on_a_view_changes_no_game():
    class Scribbler(FirstMove):
        name = "FirstMove"

        def choose(self, view):
            move = super().choose(view)
            view.record.view("u1")[:] = 0
            return move

    terms = {"games": 20, "seed": 0}
    assert evaluate(Scribbler(), "simple", **terms) == evaluate(FirstMove(), "simple", **terms)
