"""What holds for every built-in agent, and what each yardstick and rung is."""

import random
from collections import Counter

import numpy as np
import pytest
from helpers import FORMATS, play_randomly, random_rules, stacked

import wildsuit
from wildsuit import Game, load_agent, position
from wildsuit.agents.networks import features
from wildsuit.agents.networks.bot import Bot, NetworkAgent
from wildsuit.agents.spec import BUILT_IN

AGENTS = [name for name in BUILT_IN if name not in ("reference", "expert")]
AGENTS += ["expert:simulations=40", "expert:objective=points,simulations=40"]
V0_NETWORKS = FORMATS.parent / "golden/data"
pytestmark = pytest.mark.filterwarnings("ignore::wildsuit.RulesWarning")


@pytest.mark.parametrize("name", AGENTS)
def test_agents_play_legally_and_call_rightly_under_any_rules(name):
    rng = random.Random(2)
    for seed in range(25):
        game = Game(random_rules(rng), seed=seed)
        agent = load_agent(name, game.rules, seed=seed)
        while not game.over and game.move_count < 60:
            turn = game.play(agent.choose(game.view(game.to_move)))
            assert not turn.miscalled or (name == "beginner" and not turn.called)


@pytest.mark.parametrize("name", AGENTS)
def test_a_seed_reproduces_an_agent(name):
    def moves():
        game, agent = Game("uno", seed=3, players=3), load_agent(name, "uno", seed=4, players=3)
        while not game.over:
            game.play(agent.choose(game.view(game.to_move)))
        return game.history

    assert moves() == moves()


def test_a_bad_seed_or_objective_is_refused_in_words():
    with pytest.raises(ValueError, match="seed"):
        load_agent(load_agent("simple"), seed="junk")
    with pytest.raises(ValueError, match="objective"):
        wildsuit.advise(Game(seed=0).view(0), objective=[])


def test_an_agent_refuses_a_view_with_no_move_to_make():
    with pytest.raises(ValueError, match="not its turn"):
        load_agent("heuristic").choose(Game(seed=0).view(1))


def shares(name, view, tries=3000):
    agent = load_agent(name, view.rules, seed=0)
    counts = Counter(agent.choose(view) for _ in range(tries))
    return {move: count / tries for move, count in counts.items()}


def test_random_is_uniform_over_moves_with_each_named_suit_as_one():
    view = position(hand="4D 9C 8S KH", top="4C", opponents=5)
    assert shares("random", view) == pytest.approx(
        dict.fromkeys(view.legal_moves(), 1 / 6), abs=0.03
    )


def test_simple_plays_wilds_last_and_names_its_longest_suit():
    plain = position(hand="4D 9C 8S KH", top="4C", opponents=5)
    assert shares("simple", plain) == pytest.approx({"4D": 0.5, "9C": 0.5}, abs=0.04)
    wild = position(hand="8D 8S 5D KH 3H", top="4C", opponents=5)
    assert shares("simple", wild) == pytest.approx({"8D:H": 0.5, "8S:H": 0.5}, abs=0.04)


@pytest.mark.parametrize("name", ["simple", V0_NETWORKS / "uno.safetensors"])
def test_those_that_never_learnt_to_challenge_take_the_cards(name):
    game = stacked("uno", ["draw4 r1 r2", "b1 b2 b3"], "r5", draw4="challenge")
    game.play("draw4:green")
    assert load_agent(name, game.rules).choose(game.view(1)) == "draw"


def test_a_v0_network_never_draws_by_choice_unless_it_was_trained_to():
    agent, rng = load_agent(V0_NETWORKS / "crazy-eights.safetensors"), random.Random(0)
    for seed in range(100):
        game = play_randomly(Game(seed=seed, draw_freely=True), rng, moves=4)
        if len(game.legal_moves()) > 1:
            assert agent.choose(game.view(game.to_move)) != "draw"


@pytest.mark.parametrize(
    "game, rules",
    [
        ("crazy-eights", {}),
        ("uno", {}),
        ("uno", {"players": 4}),
        ("uno-classic", {}),
        ("crazy-eights-classic", {}),
        ("uno-classic", {"players": 4}),
        ("uno", {"stacking": True, "draw_limit": 0}),
    ],
)
def test_each_rung_beats_the_one_below(game, rules):
    for higher, lower in [("simple", "random"), ("heuristic", "simple"), ("trained", "heuristic")]:
        result = wildsuit.evaluate(higher, lower, game, games=12_000, seed=0, **rules)
        assert result.win_rate_ci[0] > 1 / result.rules.players, (higher, lower)


def test_a_v0_network_that_loves_to_draw_stops_at_a_large_hand():
    rules = wildsuit.make_rules("uno-classic")
    weight = np.zeros((2, features.BASIC_WIDTH), np.float32)
    weight[0, 0] = 1  # The logit is whether the move is `draw`.
    hoarder = NetworkAgent("hoarder", Bot(rules, [(weight, np.zeros(2, np.float32))]))
    hand = "r1 r2 r3 r4 r5 r6 r7 r8 r9 b1".split()
    assert hoarder.choose(position(rules, hand=hand[:9], top="r0", opponents=5)) == "draw"
    assert hoarder.choose(position(rules, hand=hand, top="r0", opponents=5)) != "draw"
