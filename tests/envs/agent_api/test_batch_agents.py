"""Agents that answer in batches, and the turns that they are handed."""

import copy
import random
from collections import Counter

import gymnasium
import numpy as np
import pytest
from helpers import random_actions, random_rules

import wildsuit
from wildsuit import AgentFailure, evaluate, load_agent

pytestmark = pytest.mark.filterwarnings("ignore::wildsuit.RulesWarning")
UNO = "wildsuit/Uno-v1"


class Batched:
    def __init__(self, answer, **attributes):
        vars(self).update(attributes, choose_batch=answer)


def first_legal(turns):
    return turns.masks.argmax(axis=1)


def by_key(legal, key):
    return sorted(legal)[key % (1 << 63) % len(legal)]


class OneAtATime:
    def reseed(self, number):
        self.key = number

    def choose(self, view):
        return np.array(by_key(view.legal_actions(), self.key))


class AllAtOnce:
    def choose_batch(self, turns):
        rows = zip(turns.masks, turns.keys.tolist(), strict=True)
        return [by_key(np.flatnonzero(mask), key) for mask, key in rows]


def outcome(agent, rules, **keywords):
    result = evaluate(agent, "simple", rules, games=8, seed=1, **keywords)
    return result.win_rate, result.points, result.moves


def steps(env, count):
    info = env.reset(seed=0)[1]
    for _ in range(count):
        *arrays, info = env.step(info["action_mask"].argmax(axis=1))
        yield arrays


def test_an_agent_gets_the_same_results_through_choose_and_choose_batch():
    rng = random.Random(7)
    for _ in range(12):
        rules = wildsuit.make_rules(random_rules(rng), max_moves=40)
        assert outcome(OneAtATime(), rules) == outcome(AllAtOnce(), rules), rules
        one, other = (
            list(steps(gymnasium.make_vec(UNO, 2, game=rules, opponent=agent), 8))
            for agent in (OneAtATime(), AllAtOnce())
        )
        np.testing.assert_equal(one, other)


@pytest.mark.parametrize("name", ["random", "heuristic", "trained"])
def test_a_built_in_agent_plays_the_same_from_python_as_inside_the_engine(name, monkeypatch):
    monkeypatch.setattr("wildsuit.agents.arena.pairing.Pairing.mirrored", False)
    rng = random.Random(8)
    for _ in range(10):
        rules = wildsuit.make_rules(random_rules(rng, v0=name == "trained"), max_moves=60)
        agent = load_agent(name, rules)
        assert outcome(Batched(agent.choose_batch), rules) == outcome(agent, rules), rules


@pytest.mark.parametrize("method", ["choose", "choose_batch"])
def test_a_method_that_the_engine_would_not_call_cannot_be_replaced(method):
    agent = load_agent("heuristic")
    with pytest.raises(AttributeError):
        setattr(agent, method, first_legal)
    with pytest.raises(TypeError, match="wrap the agent"):
        type("Mine", (type(agent),), {method: first_legal})


@pytest.mark.parametrize("kind", ["summary", "compact", "history", "v0"])
def test_each_row_is_what_its_view_shows(kind):
    def answer(turns):
        for row in range(len(turns)):
            view = turns.view(row)
            assert (view.seat, view.to_move) == (turns.seats[row],) * 2
            assert np.flatnonzero(turns.masks[row]).tolist() == sorted(view.legal_actions())
            for name, rows in ((kind, turns.observations), ("compact", turns.observe("compact"))):
                seen = (
                    {n: part[row] for n, part in rows.items()} if name == "history" else rows[row]
                )
                np.testing.assert_equal(seen, view.observation(name))
        assert (turns.masks.dtype, turns.keys.dtype) == (np.int8, np.uint64)
        return first_legal(turns)

    game = "uno" if kind == "v0" else "uno-party"
    assert outcome(Batched(answer, observation=kind), game, players=3, max_moves=30)[2] > 100


@pytest.mark.parametrize("target", [None, 60])
@pytest.mark.parametrize("skip_forced", [False, True])
def test_a_slot_stays_with_one_seat_for_one_game(skip_forced, target):
    pasts, counts = {}, Counter()

    def answer(turns):
        assert len(set(turns.slots)) == len(turns) and turns.slots.max() < turns.slot_count
        for row, slot in enumerate(turns.slots):
            view = turns.view(row)
            past = view.seat, view.opening.taken, [turn.text for turn in view.history]
            if not turns.first[row]:
                assert (
                    pasts[slot][:2] == past[:2] and pasts[slot][2] == past[2][: len(pasts[slot][2])]
                )
            elif not skip_forced:
                assert view.seat not in {turn.seat for turn in view.history}
            counts.update(first=int(turns.first[row]), forced=int(turns.masks[row].sum() == 1))
            pasts[slot] = past
        return first_legal(turns)

    agent = Batched(answer, skip_forced=skip_forced)
    list(
        steps(gymnasium.make_vec(UNO, 3, opponent=agent, players=3, hand_size=2, target=target), 40)
    )
    assert counts["first"] > 12 and bool(counts["forced"]) != skip_forced


def test_environments_that_share_an_agent_share_no_slot():
    class Noting:
        def choose_batch(self, turns):
            self.slots |= set(turns.slots.tolist())
            self.count = turns.slot_count
            return first_legal(turns)

    def slots_in(env):
        agent = env.opponent
        agent.slots = set()
        env.reset(seed=0)
        return agent.slots, agent.count

    def make(agent):
        return gymnasium.make(UNO, opponent=agent, seat=1)

    envs = [make(agent := Noting()), make(agent), make(agent)]
    envs[1].opponent = agent
    assert list(map(slots_in, envs)) == [({0}, 6), ({2}, 6), ({4}, 6)]
    copied = copy.deepcopy(envs[::2])
    copied += [make(copied[0].opponent), make(copied[0].opponent)]
    assert list(map(slots_in, copied)) == [({0}, 8), ({4}, 8), ({2}, 8), ({6}, 8)]


def test_keys_are_fresh_use_all_their_bits_and_do_not_follow_the_deal():
    tables, rng, keys = wildsuit.make_tables("uno-party", 50, seed=0), np.random.default_rng(0), []
    turns = tables.reset()
    for _ in range(60):
        keys.append(turns.keys)
        turns = tables.step(random_actions(turns.masks, rng))
    assert len(np.unique(keys)) == 3000
    assert np.unpackbits(np.array(keys).view(np.uint8)).reshape(-1, 64).mean(axis=0) == (
        pytest.approx(0.5, abs=0.05)
    )
    decks = (wildsuit.Game("uno-party", seed=seed).dealt for seed in (1, 2))
    tables = wildsuit.make_tables("uno-party", 50)
    np.testing.assert_equal(*(tables.reset(seed=0, options={"deck": deck}).keys for deck in decks))


def test_one_call_answers_all_the_waiting_tables():
    sizes = []
    agent = Batched(lambda turns: sizes.append(len(turns)) or first_legal(turns))
    gymnasium.make_vec(UNO, 100, opponent=agent, seat=1).reset(seed=0)
    assert sizes[0] == 100


def test_turns_that_are_kept_keep_their_observations_and_give_no_later_view():
    kept = []
    agent = Batched(lambda turns: kept.append((turns, turns.view(0))) or first_legal(turns))
    evaluate(agent, "simple", games=2, seed=0)
    assert all(np.array_equal(t.observations[0], view.observation("summary")) for t, view in kept)
    with pytest.raises(RuntimeError, match="out of date"):
        kept[0][0].view(0)


def test_an_agent_that_scribbles_on_its_turns_changes_no_game():
    def answer(turns):
        actions = first_legal(turns)
        for array in (turns.masks, turns.seats, turns.slots, turns.first, turns.observations):
            array[:] = 1
        return actions

    assert outcome(Batched(answer), "uno") == outcome(Batched(first_legal), "uno")


def with_row_2(action):
    return lambda turns: np.where(np.arange(len(turns)) == 2, action, first_legal(turns))


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (lambda turns: None, "expected an action for each of 4 rows, not None"),
        (lambda turns: 0, "expected an action for each of 4 rows, not 0"),
        (lambda turns: [[0], 0, 0, 0], "expected an action for each of 4 rows"),
        (lambda turns: turns.masks, r"expected the shape \(4,\), .* not \(4, 89\)"),
        (lambda turns: [0], r"expected the shape \(4,\), .* not \(1,\)"),
        (lambda turns: [0.0] * 4, "whole numbers, but row 0 has 0.0, of type float64"),
        (lambda turns: ["draw"] * 4, "whole numbers, but row 0 has 'draw'"),
        (lambda turns: turns.first, "whole numbers, but row 0 has True"),
        (with_row_2(-1), "from 0 to 88, but row 2 has -1"),
        (with_row_2(4096), "from 0 to 88, but row 2 has 4096"),
        (with_row_2(2), "illegal move 2 in row 2: you cannot challenge now"),
        (with_row_2(88), "illegal move 88 in row 2"),
    ],
)
def test_a_bad_answer_names_the_agent_the_row_and_the_cause(answer, cause):
    env = gymnasium.make_vec(UNO, 4, opponent=Batched(answer, name="Mine"), seat=1)
    with pytest.raises(AgentFailure, match=f"the opponent Mine .*{cause}"):
        env.reset(seed=0)


@pytest.mark.parametrize(
    ("kind", "cause"), [("sumary", "did you mean 'summary'"), ("v0", "cannot show .*jump_in")]
)
def test_an_observation_that_cannot_be_given_names_the_agent(kind, cause):
    with pytest.raises(ValueError, match=f"Mine: .*{cause}"):
        evaluate(Batched(first_legal, observation=kind, name="Mine"), "simple", "uno-party")
