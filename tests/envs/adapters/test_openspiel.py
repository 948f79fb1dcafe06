"""Our games inside OpenSpiel, and its policies and bots inside our arena."""

import copy
import pickle
import random
import runpy

import numpy as np
import pytest
from helpers import ROOT

from wildsuit import Game, evaluate, exploitability, make_rules, openspiel_agent, openspiel_game
from wildsuit.envs.games import tree
from wildsuit.envs.rules.presets import PRESETS

needs_openspiel = pytest.mark.extras("pyspiel")

SIX_CARDS = make_rules("crazy-eights-tiny", ranks="2 3 4")
PARTY = make_rules("uno-party", players=4, teams=True, sets=True, hand_size=4, max_moves=40)
ODD_DECK = make_rules("pesten", ranks="A 2 7 J", hand_size=3, effects={}, values={"A": 30, "2": 0})


def states_of_a_game(game, seed):
    state, rng = game.new_initial_state(), random.Random(seed)
    while not state.is_terminal():
        yield state
        state = state.child(rng.choice(state.legal_actions()))
    yield state


def test_without_the_extra_the_message_says_how_to_get_it(monkeypatch):
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)
    with pytest.raises(ImportError, match=r'pip install "\.\[openspiel\]"'):
        openspiel_game("uno")


@needs_openspiel
@pytest.mark.parametrize("reward", ["points", "win"])
@pytest.mark.parametrize("rules", [*PRESETS, PARTY, ODD_DECK], ids=lambda r: getattr(r, "game", r))
def test_openspiels_own_checks_pass(rules, reward):
    import pyspiel

    # The checks always play the same games, so the second reward gets a short one.
    game = openspiel_game(rules, reward=reward, **{"max_moves": 5} if reward == "win" else {})
    pyspiel.random_sim_test(game, num_sims=1, serialize=True, verbose=False)
    assert pyspiel.load_game(str(game)).rules == game.rules


@needs_openspiel
@pytest.mark.parametrize("reward", ["points", "win"])
def test_a_state_knows_and_pays_what_the_engines_game_does(reward):
    game, real = openspiel_game(PARTY, reward=reward), Game(PARTY, seed=1)
    while not real.over:
        state, view = game.state_after(tree.path_to(real)), real.view(real.to_move)
        assert state.legal_actions() == sorted(view.legal_actions())
        for seat in range(4):
            assert state.information_state_string(seat) == real.view(seat).information_state()
        assert state.observation_tensor() == view.observation("summary").tolist()
        real.play(view.legal_actions()[-1])
    returns = game.state_after(tree.path_to(real)).returns()
    assert returns == real.rewards(reward == "win") and any(returns)


@needs_openspiel
def test_a_resampled_state_looks_the_same_to_its_player_and_not_to_the_others():
    import pyspiel

    sampler, changed = pyspiel.UniformProbabilitySampler(0, 0.0, 1.0), 0
    states = [s for s in states_of_a_game(openspiel_game(PARTY), 0) if not s.is_chance_node()]
    for number, state in enumerate(states):
        seat, other = number % 4, (number + 1) % 4
        twin = state.resample_from_infostate(seat, sampler)
        assert twin.information_state_string(seat) == state.information_state_string(seat)
        assert twin.information_state_tensor(seat) == state.information_state_tensor(seat)
        assert twin.observation_string(seat) == state.observation_string(seat)
        changed += twin.information_state_string(other) != state.information_state_string(other)
    assert changed > len(states) * 0.9


@needs_openspiel
def test_tensors_tell_apart_just_the_states_that_strings_do():
    game = openspiel_game("crazy-eights-tiny")
    pairs = {
        (state.information_state_string(), tuple(state.information_state_tensor()))
        for seed in range(150)
        for state in states_of_a_game(game, seed)
        if state.is_player_node()
    }
    assert len(pairs) == len(dict(pairs)) == len({tensor for _, tensor in pairs}) > 300


@needs_openspiel
def test_copies_go_on_alone():
    import pyspiel

    game = openspiel_game(ODD_DECK, reward="win", max_moves=6)
    assert str(pickle.loads(pickle.dumps(game))) == str(game)
    for state in list(states_of_a_game(game, 0))[:-1]:
        before, action = str(state), state.legal_actions()[0]
        _, read = pyspiel.deserialize_game_and_state(pyspiel.serialize_game_and_state(game, state))
        for twin in (copy.deepcopy(state), pickle.loads(pickle.dumps(state)), read):
            twin.apply_action(action)
            assert twin.history() == [*state.history(), action] and str(state) == before
            assert twin.observation_string(0) == state.child(action).observation_string(0)


@needs_openspiel
def test_any_policy_is_as_exploitable_as_openspiels_best_response_says():
    from open_spiel.python.algorithms.exploitability import exploitability as theirs
    from open_spiel.python.policy import TabularPolicy

    game = openspiel_game(SIX_CARDS, reward="win")
    policy = TabularPolicy(game).copy_with_noise(1.0, 2.0, np.random.RandomState(0))
    ours = exploitability(openspiel_agent(policy, game), SIX_CARDS)
    assert ours == pytest.approx(theirs(game, policy) / 2) and ours > 0.001


@needs_openspiel
def test_on_the_tiny_game_random_matches_openspiel_and_cfr_is_solid():
    import pyspiel

    example = runpy.run_path(str(ROOT / "examples/openspiel_cfr.py"))
    assert 0 <= example["exploitability"] < 0.001
    theirs = pyspiel.exploitability(example["copy"].game, pyspiel.UniformPolicy()) / 2
    assert exploitability("random") == pytest.approx(theirs) and theirs > 0.05


@needs_openspiel
def test_a_bot_plays_a_match_against_one_who_miscalls_and_sees_no_real_card():
    from open_spiel.python.bots.uniform_random import UniformRandomBot

    rules = make_rules("uno-official", hand_size=2, max_moves=30)
    game, rng = openspiel_game(rules), np.random.RandomState(0)
    agent = openspiel_agent([UniformRandomBot(player, rng) for player in (0, 1)], game)
    assert evaluate(agent, "beginner", rules, games=6, seed=0, target=60).games == 6

    class Peeking:
        def step(self, state):
            seen.append(state.node.game.hand(1))
            return state.legal_actions()[0]

    seen, real = [], Game("uno", seed=0)
    openspiel_agent(Peeking(), openspiel_game("uno")).choose(real.view(0))
    assert len(seen[0]) == len(real.hand(1)) and seen != [real.hand(1)]


@needs_openspiel
def test_a_bot_in_cpp_plays_or_is_refused_and_never_crashes():
    import pyspiel
    from open_spiel.python.bots.uniform_random import UniformRandomBot

    game, rollouts = openspiel_game(SIX_CARDS), pyspiel.RandomRolloutEvaluator(1, 0)

    def play(bot):
        return evaluate(openspiel_agent(bot, game), "simple", SIX_CARDS, games=20, seed=0).games

    assert play(pyspiel.MCTSBot(game, rollouts, 2, 5, 100, False, 0, False)) == 20
    assert play([pyspiel.make_uniform_random_bot(player, 0) for player in (0, 1)]) == 20
    for bot in pyspiel.make_uniform_random_bot(0, 0), UniformRandomBot(0, np.random.RandomState(0)):
        with pytest.raises(ValueError, match="a list with a bot for each"):
            play(bot)
    for bot in pyspiel.ISMCTSBot(0, rollouts, 2, 5), pyspiel.make_stateful_random_bot(game, 0, 0):
        with pytest.raises(ValueError, match="raised SpielError"):
            play(bot)


@needs_openspiel
def test_what_does_not_fit_is_refused():
    import pyspiel

    game = openspiel_game("uno")
    agent = openspiel_agent(pyspiel.UniformPolicy(), game)
    refusals = {
        "other house rules: stacking": lambda: evaluate(agent, "random", "uno", stacking=True),
        "cannot play crazy-eights": lambda: evaluate(agent, "random"),
        "neither a policy": lambda: openspiel_agent("random", game),
        "as many bots": lambda: openspiel_agent([], game),
        "openspiel_game returns": lambda: openspiel_agent(agent, "uno"),
        "unknown reward": lambda: openspiel_game(reward="fame"),
        "did you mean 'reward'": lambda: openspiel_game(rewards="win"),
        "too large": game.native_copy,
    }
    for cause, attempt in refusals.items():
        with pytest.raises(ValueError, match=cause):
            attempt()
