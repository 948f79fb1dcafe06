"""A search that outlasts its patience goes on in a thread: to the same move, unless stopped."""

import random
from concurrent.futures import wait
from types import SimpleNamespace

import gymnasium
import pytest
from helpers import stacked

from wildsuit import Game, evaluate, make_rules
from wildsuit.agents.arena.evaluate import enter, terms_for
from wildsuit.agents.arena.pairing import Pairing
from wildsuit.agents.search import expert
from wildsuit.agents.search.expert import MAX_SIMULATIONS, Expert
from wildsuit.envs.agent_api import interruptible
from wildsuit.envs.engine.policy import UNDECIDED
from wildsuit.envs.utils.daemons import start_daemon

RULES = make_rules()


@pytest.fixture
def threads(monkeypatch):
    """The future of each search that is handed to a thread."""
    futures = []

    def noted(work):
        futures.append(start_daemon(work))
        return futures[-1]

    monkeypatch.setattr(interruptible, "start_daemon", noted)
    return futures


def endgame(seed, size):
    deck = [rank + suit for rank in "A 3 4 5 6 7 9 10 K".split() for suit in "CDHS"]
    top, *cards = random.Random(seed).sample(deck, 2 * size + 1)
    hands = [" ".join(cards[:size]), " ".join(cards[size:])]
    return stacked("crazy-eights", hands, top, discard_rest=True)


def in_the_arena(agent):
    return evaluate(agent, "simple", games=20, seed=0, workers=2).as_dict()


def as_an_opponent(agent):
    env = gymnasium.make_vec("wildsuit/CrazyEights-v1", 4, opponent=agent)
    seen = [env.reset(seed=0)[0].tolist()]
    for _ in range(30):
        seen.append(env.step(env.unwrapped.action_masks().argmax(axis=1))[0].tolist())
    return seen


def in_endgames(agent):
    return [agent.choose(endgame(seed, 5).view(0)) for seed in range(40)]


@pytest.mark.parametrize("play", [in_the_arena, as_an_opponent, in_endgames])
def test_patience_changes_no_move(play, threads, monkeypatch):
    expected = play(Expert(RULES, "points", simulations=200, seed=0))
    assert not threads
    monkeypatch.setattr(expert, "PATIENCE", 2)
    assert play(Expert(RULES, "points", simulations=200, seed=0)) == expected
    assert threads


@pytest.mark.parametrize(
    ("deal", "objective"),
    [(lambda: Game(seed=335), "win"), (lambda: endgame(3, 14), "points")],
    ids=["race", "solver"],
)
def test_ctrl_c_stops_a_long_search(deal, objective, threads, monkeypatch):
    def ctrl_c(futures, _seconds):
        wait(futures, 0.02)  # So that the search is under way.
        raise KeyboardInterrupt

    monkeypatch.setattr(interruptible, "wait", ctrl_c)
    game = deal()
    agent = Expert(game.rules, objective, MAX_SIMULATIONS)
    agent.reseed(0)
    with pytest.raises(KeyboardInterrupt):
        agent.choose(game.view(game.to_move))
    assert [future.result().tolist() for future in threads] == [[UNDECIDED]]


def test_a_match_that_nobody_waits_for_ends_in_the_middle_of_a_search(threads, monkeypatch):
    monkeypatch.setattr(interruptible, "wait", lambda futures, _: SimpleNamespace(done=set()))
    agent = enter(f"expert:simulations={MAX_SIMULATIONS}", RULES)
    pairing = Pairing(agent, (agent,), terms_for(RULES, 0, 100))
    results = pairing.play(range(100), on_pause=lambda _: not threads)
    assert len(threads) == 1 and not results["moves"].all()
