"""The learner's games: who decides, under which rules, and what each game pays."""

import random
import threading
from collections import Counter

import numpy as np
import pytest

from wildsuit import load_agent, make_rules
from wildsuit.agents.networks.objective import Objective
from wildsuit.agents.networks.shipped import generalist
from wildsuit.agents.training.mix import GAMES, Task, generalist_tasks, random_rules
from wildsuit.agents.training.playing import LAST, OPEN, TrainingTables
from wildsuit.agents.training.team import Team
from wildsuit.envs.batches.batch import Entrant
from wildsuit.envs.rules import RULES


@pytest.mark.parametrize(
    ("game", "endless"), [("uno-classic", True), ("uno", False), ("crazy-eights-classic", False)]
)
def test_only_a_game_that_players_can_drag_on_for_ever_is_discounted(game, endless):
    ends, _ = last_decisions(make_rules(game), Objective.GAME)
    assert set((ends["hazard"] > 0).tolist()) == {endless}


def last_decisions(rules, objective, target=None, opponent=None, steps=150):
    tasks = [Task([rules], objective, target, 32)]
    tables = TrainingTables(tasks, steps, Team(1), 0, [opponent] * bool(opponent))
    tables.deal()
    tables.play(generalist("win").packed())
    return tables.decisions[tables.decisions["next"] == LAST], tables


def test_an_open_decision_waits_with_its_rows_for_its_seats_next():
    _, tables = last_decisions(make_rules("uno", players=4), Objective.GAME, steps=5)
    before = tables.decisions[(tables.decisions["next"] == OPEN) & (tables.decisions["moves"] > 0)]
    columns = tables.used_columns()
    rows = tables.rows_of(before, columns)
    tables.play(generalist("win").packed())
    kept = np.arange(9) < np.bincount(before["table"], minlength=32)[:, None]
    after = tables.decisions[kept]
    assert len(before) > 64 and np.array_equal(after["value"], before["value"])
    assert np.array_equal(tables.rows_of(after, columns), rows)
    linked = after[after["next"] >= 0]
    following = tables.decisions[linked["table"], linked["next"]]
    assert len(linked) > 64 and np.array_equal(following["seat"], linked["seat"])


def test_a_helpers_error_is_raised():
    both = threading.Barrier(2)

    def work(_job):
        both.wait(10)
        if threading.current_thread() is not threading.main_thread():
            raise MemoryError

    with pytest.raises(MemoryError):
        Team(2).map(work, [0, 1])


def test_every_seat_is_paid_and_partners_alike():
    ends, _ = last_decisions(make_rules("uno", players=4, teams=True), Objective.GAME)
    wins = Counter(ends["seat"][ends["reward"] > 0].tolist())
    assert set(ends["reward"].tolist()) == {-1, 1} and min(wins[seat] for seat in range(4)) > 20
    assert abs(wins[0] - wins[2]) + abs(wins[1] - wins[3]) < 10  # A seat may have had no choice.


def test_against_an_opponent_only_the_learner_decides():
    opponent = Entrant("random", load_agent("random"))
    ends, _ = last_decisions(make_rules(), Objective.GAME, opponent=opponent)
    assert (ends["reward"] > 0).mean() > 0.65


def test_each_game_of_a_match_pays_by_what_it_does_for_the_match():
    rules = make_rules("uno")
    won_outright, _ = last_decisions(rules, Objective.MATCH, target=1)
    assert set(np.round(won_outright["reward"], 3).tolist()) - {0} == {-1, 1}
    long, tables = last_decisions(rules, Objective.MATCH, target=10_000)
    assert tables.batches[0][0].episodes["games"].min() > 2
    # Far from the target, a game is worth its points. A typical win is 80 of them.
    assert len(set(long["reward"].tolist())) > 100 and 0.3 < np.abs(long["reward"]).mean() < 1


def test_the_mix_varies_every_rule_that_bears_on_play_and_repeats_from_a_seed():
    rng = random.Random(0)
    mix = [random_rules(rng, game, 2 + n % 9) for n in range(100) for game in GAMES]
    assert [name for name in RULES if len({getattr(rules, name) for rules in mix}) == 1] == []
    assert generalist_tasks(20, 1) == generalist_tasks(20, 1) != generalist_tasks(20, 2)
