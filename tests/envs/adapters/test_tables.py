"""`make_tables`: a batch in which every seat is the caller's."""

import copy
import pickle
import random

import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from helpers import random_actions, random_rules, scramble, stacked

from wildsuit import Game, IllegalMove, Match, load_agent, make_rules, make_tables
from wildsuit.envs.batches.kernel import RESUME

CHALLENGE = 2
MIX = [make_rules("uno", players=2), make_rules("uno-party", players=5), "uno-official"]


def run(tables, steps, seed=0):
    rng, turns = np.random.default_rng(0), tables.reset(seed=seed)
    for _ in range(steps):
        yield turns
        turns = tables.step(random_actions(turns.masks, rng))


def transcript(tables, steps=60, seed=0):
    parts = ("observations", "masks", "seats", "keys", "done", "rewards")
    return [[getattr(t, name).tobytes() for name in parts] for t in run(tables, steps, seed)]


@pytest.mark.parametrize("reward", ["points", "win"])
def test_each_table_plays_and_pays_as_a_game_does(reward):
    rng, choices, ended = random.Random(9), np.random.default_rng(9), 0
    for seed in range(25):
        rules = make_rules(random_rules(rng), max_moves=rng.choice([3, 25]))
        tables = make_tables(rules, 1, seed=seed, reward=reward, illegal="raise")
        turns, game = tables.reset(), None
        for _ in range(30):
            game = game or tables.batch.game(0)
            order = [
                (game.to_move + n * game.direction) % game.players for n in range(game.players)
            ]
            held = [[rules.deck.card_number[card] for card in game.hand(seat)] for seat in order]
            state = np.concatenate([np.bincount(cards, minlength=54) for cards in held])
            assert np.array_equal(tables.state()[0], state)
            assert np.array_equal(turns.observations[0], game.view(order[0]).observation("summary"))
            actions = random_actions(turns.masks, choices)
            game.play(actions[0])
            turns = tables.step(actions)
            assert turns.done[0] == game.over
            assert turns.rewards[0] == pytest.approx(game.rewards(reward == "win"))
            game, ended = (None if game.over else game), ended + game.over
    assert ended > 50


@pytest.mark.parametrize("rules", [{"players": 3}, {"players": 4, "teams": True, "lead": "winner"}])
def test_with_a_target_an_episode_is_a_match(rules):
    rules = make_rules("uno-official", hand_size=2, **rules)
    tables, agent = make_tables(rules, 1, seed=0, target=150), load_agent("simple", rules)
    turns, games = tables.reset(), []
    for _ in range(4):
        earlier, match = [], None
        while not (match and match.over):
            # This checks the leader, and works the tally out afresh.
            game, shown = tables.batch.game(0), turns.view(0)
            match = Match.resumed(game, earlier, target=150, seed=0)
            assert (shown.tally, shown.target, shown.move_count) == (match.tally, 150, 0)
            while not game.over:
                actions = agent.choose_batch(turns)
                game.play(actions[0])
                turns = tables.step(actions)
                assert turns.done[0] == match.over and (match.over or not turns.rewards.any())
            earlier = match.outcomes
        points = np.sum([outcome.points for outcome in earlier], axis=0)
        shared = [points[rules.side_of(seat)].mean() / 100 for seat in range(rules.players)]
        assert turns.rewards[0] == pytest.approx(shared)
        games.append(len(earlier))
    assert max(games) > 1


def test_scrambling_the_live_tables_changes_nothing_that_their_movers_are_given():
    rng, changed = random.Random(10), 0
    for seed in range(15):
        tables = make_tables(rules := random_rules(rng), 6, seed=seed)
        list(run(tables, rng.choice([2, 10, 40]), seed))
        batch = tables.batch

        def given(tables=tables):
            now = tables._turns(tables.batch.advance, np.full(6, RESUME))
            seen = [now.observe(kind) for kind in ("summary", "compact", "history", "v0")]
            return seen, now.masks, now.keys, [now.view(n).information_state() for n in range(6)]

        before, logs, state = given(), batch.events.copy(), tables.state()
        for n, seat in enumerate(batch.seats().tolist()):
            table = batch.episodes[n]["table"]
            scramble(
                rules, table, batch.events[n, : table["log"]["size"]], batch.known[n], seat, rng
            )
        changed += (batch.events != logs).any() and (tables.state() != state).any()
        np.testing.assert_equal(given(), before)
    assert changed >= 14  # A mix can leave a single way to place the hidden cards.


@pytest.mark.parametrize("keywords", [{}, {"copy": False}, {"observation": "compact"}])
def test_a_mix_of_rules_is_padded_to_the_largest_table(keywords):
    tables, met = make_tables(MIX, 4, hand_size=1, max_moves=6, **keywords), set()
    for turns in run(tables, 50):
        assert turns.rewards.shape == (4, 5) and np.allclose(
            turns.rewards.sum(axis=1), 0, atol=1e-6
        )
        for row, seen in enumerate(turns.observations):
            view = turns.view(row)
            own = view.observation(keywords.get("observation", "summary"))
            assert view.rules == turns.rules[turns.rules_index[row]]
            assert np.array_equal(seen, np.pad(own, (0, len(seen) - len(own))))
            assert seen in tables.observation_space
            assert not tables.state()[row, 54 * view.players :].any()
            met.add((row, turns.rules_index[row]))
    assert len(met) == 12


def test_without_copies_the_arrays_are_used_again_and_hold_the_same():
    tables = make_tables("uno", 8, copy=False)
    assert transcript(tables) == transcript(make_tables("uno", 8))
    assert np.shares_memory(*(turns.observations for turns in run(tables, 2)))
    assert not np.shares_memory(*[turns.observations for turns in run(make_tables("uno", 8), 2)])


@pytest.mark.parametrize("game", ["crazy-eights", "uno-party"])
@pytest.mark.parametrize("observation", ["summary", "compact"])
def test_arrays_that_are_used_again_can_be_rescaled_or_cleared_in_place(game, observation):
    reused, fresh = (
        make_tables(game, 8, players=3, observation=observation, copy=copies)
        for copies in (False, True)
    )
    for step, (ours, new) in enumerate(zip(run(reused, 80), run(fresh, 80), strict=True)):
        assert np.array_equal(ours.observations, new.observations)
        ours.observations *= (1, 1, 1, 2, 1, 0)[step % 6]


@pytest.mark.parametrize(
    "keywords", [{"game": MIX}, {"game": "uno-party", "players": 4, "hand_size": 2, "target": 150}]
)
def test_a_history_that_is_kept_up_to_date_is_the_one_that_a_view_reads_afresh(keywords):
    tables, full = make_tables(tables=2, observation="history", **keywords), 0
    for steps in (3, 400):  # The same seed again must not find the past of its first game.
        for turns in run(tables, steps):
            for row, shown in enumerate(turns.observations["history"]):
                assert np.array_equal(shown, turns.view(row).observation("history")["history"])
                full += shown[0].any()
            turns.observations["history"][:] = 9
    assert full


def test_all_but_observations_and_masks_outlast_the_next_step():
    def kept(turns):
        parts = ("seats", "slots", "first", "keys", "done", "illegal", "rewards")
        return [getattr(turns, name).tobytes() for name in parts]

    tables = make_tables("uno", 8, copy=False, max_moves=5)
    steps = [(turns, kept(turns)) for turns in run(tables, 20)]
    tables.batch.reset()
    assert all(kept(turns) == then for turns, then in steps)


def test_keys_that_are_first_read_after_later_steps_are_those_of_their_own_step():
    at_once = [turns.keys for turns in run(make_tables("uno-party", 8), 20)]
    unread = list(run(make_tables("uno-party", 8, copy=False), 20))
    np.testing.assert_equal([turns.keys for turns in unread], at_once)


def test_threads_change_nothing_while_the_logs_grow():
    one, three = (make_tables("uno-party", 7, threads=n, players=3) for n in (1, 3))
    room = three.batch.events.shape[1]
    assert transcript(one, 300) == transcript(three, 300)
    assert three.batch.events.shape[1] > room
    for game in map(three.batch.game, range(7)):
        assert sum(not turn.declined for turn in game.history) == game.move_count


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda t: pickle.loads(pickle.dumps(t))]
)
def test_a_copy_goes_on_as_the_original_would(clone):
    tables = make_tables(MIX, 4, observation="history")
    list(run(tables, 20))
    actions, twin = tables.batch.masks().argmax(axis=1), clone(tables)
    np.testing.assert_equal(tables.step(actions).observations, twin.step(actions).observations)


def test_built_in_agents_make_a_manual_call():
    tables, agent = make_tables("uno", 8, seed=0, call="manual", hand_size=2), load_agent("simple")
    turns, history = tables.reset(), []
    for _ in range(6):
        turns = tables.step(agent.choose_batch(turns))
        history += [turn for row in range(8) for turn in turns.view(row).history]
    assert any(turn.called for turn in history) and not any(turn.miscalled for turn in history)


def test_an_illegal_action():
    def after(illegal):
        tables = make_tables("uno", 2, seed=0, players=3, reward="win", illegal=illegal)
        return tables.step([CHALLENGE, tables.reset().masks[1].argmax()])

    forfeited, replaced = after("forfeit"), after("random")
    assert (
        list(forfeited.illegal) == list(replaced.illegal) == list(forfeited.done) == [True, False]
    )
    assert forfeited.rewards.tolist() == [[-1, 0, 0], [0, 0, 0]]
    assert not replaced.done.any() and replaced.view(0).move_count == 1
    with pytest.raises(IllegalMove, match="illegal at table 0"):
        after("raise")


def test_a_given_game_with_no_choice_left_is_played_and_not_dealt_anew():
    game = stacked("uno", ["r1", "b2"], "r5")
    tables = make_tables(game.rules, 1, skip_forced=True, reward="win")
    turns = tables.reset(options={"game": game})
    assert turns.view(0).information_state() == game.view(0).information_state()
    assert tables.step(turns.masks.argmax(axis=1)).rewards.tolist() == [[1, -1]]


def test_a_game_of_a_mix_starts_under_its_own_rules():
    game = Game(MIX[1], seed=0)
    assert list(make_tables(MIX, 2).reset(options={"game": game}).rules_index) == [1, 1]


@pytest.mark.parametrize(
    ("game", "keywords", "message"),
    [
        ("uno", {"opponent": "simple"}, "every seat of make_tables is yours"),
        ([], {}, "1 to 4,096 of them, not 0"),
        (["uno", "switch"], {}, "must be for one deck"),
        ("uno-party", {"observation": "v0"}, "v0 observation cannot show"),
        ("uno", {"target": 0}, "target must be a whole number"),
        ("uno", {"seed": -1}, "seed must be a whole number"),
        ("uno", {"copy": "no"}, "copy must be true or false"),
    ],
)
def test_a_bad_argument_is_refused_with_the_cause(game, keywords, message):
    with pytest.raises(ValueError, match=message):
        make_tables(game, 2, **keywords)


def test_nothing_is_played_before_a_reset():
    for call in (lambda tables: tables.step([0]), lambda tables: tables.state()):
        with pytest.raises(ResetNeeded):
            call(make_tables())
