"""A score is the agent's own: it loses nothing to the call, and gains nothing from a memory."""

import gymnasium
import pytest
import torch
from arena_agents import InBatches

import wildsuit
from wildsuit import evaluate, load_agent, tournament
from wildsuit.envs.agent_api.agent import may_remember
from wildsuit.envs.agent_api.failure import move_of


class Says:
    def __init__(self, words="", **attributes):
        vars(self).update(attributes, words=words)

    def choose(self, view):
        return view.legal_moves()[0] + self.words


@pytest.mark.parametrize(
    ("agent", "hand", "move"),
    [
        (Says(), "r5 g3", "red-5 uno"),
        (Says(calls=1), "r5 g3", "red-5 uno"),  # It counts how often it is called.
        (Says(calls=True), "r5 g3", "red-5"),
        (Says(" uno", calls=True), "r5 g3", "red-5 uno"),
        (Says(" uno"), "r5 g3 g4", "red-5 uno"),  # A false call is its own.
    ],
)
def test_the_call_is_added_unless_the_agent_judges_it(agent, hand, move):
    game = wildsuit.position("uno", hand=hand, top="r1", opponents=[4]).sample_game(0)
    assert move_of(agent, game, ["a", "b"], 0, True) == move


def test_an_agent_that_judges_the_call_is_never_spared_it():
    def wins(agent):
        return evaluate(agent, "random", "uno", hand_size=2, max_moves=30, games=20, seed=0).points

    assert wins(Says(calls=True, skip_forced=True)) == wins(Says(calls=True)) < wins(Says())
    with pytest.raises(ValueError, match="calls = True needs choose"):
        wins(type("Mine", (InBatches,), {"calls": True})())


class Remembers:
    """Notes each hand that it is dealt."""

    def __init__(self):
        self.hands = []

    def choose(self, view):
        if all(turn.seat != view.seat for turn in view.history):
            self.hands.append(tuple(view.hand))
        return view.legal_actions()[0]


@pytest.mark.parametrize("keywords", [{}, {"players": 3}, {"target": 20}, {"adjust": True}])
def test_no_deal_is_repeated_for_an_agent_that_may_remember(keywords):
    agent, terms = Remembers(), {"games": 12, "max_moves": 6, "hand_size": 9, "seed": 0}
    result = evaluate(agent, agent, **terms, **keywords, keep_games=True)
    assert len(set(agent.hands)) == len(agent.hands) >= 24
    assert result.each_game["deal"].tolist() == list(range(12))


class Pools:
    """Fails if it is shown a second seat's hand."""

    def choose(self, view):
        assert vars(self).setdefault("seat", view.seat) == view.seat
        return view.legal_actions()[0]


def test_a_named_class_makes_an_object_for_each_seat():
    named, terms = f"{__file__}:Pools", {"players": 4, "max_moves": 8}
    evaluate(named, named, games=2, teams=True, **terms)
    evaluate("simple", [named, named, "simple"], games=4, **terms)
    tournament([named, "simple"], games=4, **terms)
    gymnasium.make("wildsuit/Uno-v1", opponent=named, seat=3, **terms).reset(seed=0)
    with pytest.raises(wildsuit.AgentFailure):
        evaluate("simple", Pools(), games=4, **terms)


def test_a_deals_number_stands_for_the_same_cards_in_any_match():
    terms = {"seed": 0, "keep_games": True}
    wrapped = Says(choose_batch=load_agent("simple").choose_batch)
    fresh = evaluate(wrapped, "random", games=20, **terms).each_game.tolist()
    assert set(fresh) < set(evaluate("simple", "random", games=40, **terms).each_game.tolist())


def test_a_tournaments_matches_share_no_deal():
    field = [Remembers(), Remembers(), "simple", "random"]
    matches = tournament(field, games=4, max_moves=4, seed=0, keep_games=True).matches
    deals = [set(match.each_game["deal"].tolist()) for match in matches]
    assert list(map(len, deals)) == [4] * 5 + [2] and len(set().union(*deals)) == 22


def test_a_sweeps_yardstick_meets_no_deal_twice(tmp_path):
    against, terms = Remembers(), {"seeds": 2, "steps": 100, "games": 6, "seed": 0, "hand_size": 9}
    wildsuit.sweep(tmp_path, grid={"tables": 8, "width": 8}, against=against, max_moves=6, **terms)
    assert len(set(against.hands)) == len(against.hands) >= 20


def test_only_what_we_can_see_into_is_taken_to_have_no_memory():
    class Own(torch.nn.Linear):
        pass

    stock = torch.nn.Sequential(torch.nn.Linear(1, 1), torch.nn.ReLU())
    assert not any(may_remember(load_agent(each)) for each in ("expert", "beginner", stock))
    assert may_remember(load_agent(Own(1, 1))) and may_remember(Says(memoryless=True))
