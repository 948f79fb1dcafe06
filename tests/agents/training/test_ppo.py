"""The targets, the advantages and the loss, against values worked out by hand."""

from math import log

import numpy as np
import pytest
import torch

from wildsuit.agents.networks.move_scorer import MoveScorer
from wildsuit.agents.training.playing import DECISION, Rollout
from wildsuit.agents.training.ppo import minibatch, ppo_loss, set_advantages, with_targets
from wildsuit.agents.training.settings import Settings


def decide(rollout, seat, value, move_value):
    """One decision at a lone table, whose one row holds its value."""
    decisions, rows, used = rollout.room(1, 1)
    decisions["seat"], decisions["value"], decisions["move_value"] = seat, value, move_value
    decisions["first_row"], decisions["moves"], rows[used] = used, 1, value
    rollout.add(1, used + 1)


def test_a_target_follows_its_own_seat_and_leaves_out_the_luck_of_sampling():
    rollout = Rollout(tables=1, width=1)
    for seat, value, move_value in [(0, 0.1, 0.2), (1, -0.3, -0.4), (0, 0.5, 0.7), (0, 0.6, 0.8)]:
        decide(rollout, seat, value, move_value)
    rollout.end_games(np.array([0]), np.array([[1, -1] + [0] * 8]))
    third = 0.6 + 0.5 * (1 - 0.8)
    first = 0.5 + 0.5 * (third - 0.7)
    assert with_targets(rollout, 0.5)["target"].tolist() == pytest.approx([first, -1, third, 1])


def test_an_open_decision_waits_with_its_rows_for_the_next_rollout():
    rollout = Rollout(tables=1, width=1)
    for seat, value in [(0, 0.125), (2, 0.25), (0, 0.5)]:
        decide(rollout, seat, value, value)
    assert with_targets(rollout, 1.0)["target"].tolist() == [0.5]
    rollout.keep_open()
    decide(rollout, 2, 0.75, 0.75)
    closed = with_targets(rollout, 1.0)
    assert (rollout.rows_of(closed)[0].tolist(), closed["target"].tolist()) == ([[0.25]], [0.75])


def test_a_hazard_pulls_a_target_towards_a_loss_but_leaves_the_last_reward():
    rollout = Rollout(tables=1, width=1)
    for value in (0.0, 0.5):
        decide(rollout, 0, value, value)
    rollout.decisions["hazard"] = 0.1
    rollout.end_games(np.array([0]), np.ones((1, 10)))
    assert with_targets(rollout, 0.0)["target"].tolist() == pytest.approx([0.9 * 0.5 - 0.1, 1])


def test_advantages_are_standardised_within_each_task():
    decisions = np.zeros(6, DECISION)
    decisions["task"], decisions["value"] = [0, 0, 1, 1, 2, 2], 1
    decisions["target"] = [0, 2, 8, 4, 1.1, 0.9]  # The variances are 1, 4 and 0.01.
    set_advantages(decisions)
    assert decisions["advantage"].tolist() == pytest.approx([-1, 1, 1, -1, 1, -1], abs=1e-3)
    assert decisions["value_weight"].tolist() == pytest.approx([1, 1, 0.25, 0.25, 4, 4], abs=1e-3)


def test_the_loss_is_the_clipped_surrogate_plus_the_value_error_less_the_entropy():
    network = MoveScorer(2, [2], torch.relu)  # It passes on a row as a logit and a value.
    for layer in network:
        layer.weight.data = torch.eye(2)
    odds = [3, 1, 1, 3, 2, 1, 1, 1, 1]  # Four positions, with 2, 2, 3 and 2 moves.
    values = [0.5, 9, 1, 9, 9, 0.25, 9, 9, 0]
    rollout = Rollout(tables=4, width=2)
    decisions, rows, _ = rollout.room(4, 9)
    rows[:18] = np.transpose([np.log(odds), values]).ravel()
    decisions["first_row"], decisions["moves"] = [0, 2, 4, 7], [2, 2, 3, 2]
    decisions["chosen"], decisions["target"] = [0, 0, 1, 1], [1, -1, 0.25, 0.5]
    decisions["log_prob"] = np.log([1 / 2, 1 / 2, 1 / 8, 1])
    decisions["advantage"], decisions["value_weight"] = [2, -1, -1, 1], [1, 0.5, 1, 2]
    settings = Settings(clip_range=0.2, value_weight=0.5, entropy=0.1)
    loss, _ = ppo_loss(network, minibatch(rollout, decisions, "cpu"), settings, remaining=0.5)

    # The ratios are 1.5, 0.5, 2 and 0.5. Only the first two are clipped, as they have gained.
    surrogate = (1.2 * 2 + 0.8 * -1 + 2 * -1 + 0.5 * 1) / 4
    value_error = (0.5**2 + 0.5 * 2**2 + 0 + 2 * 0.5**2) / 4
    entropy = (2 * (log(4) - 0.75 * log(3)) + 1.5 * log(2) + log(2)) / 4
    assert loss.item() == pytest.approx(-surrogate + 0.5 * value_error - 0.05 * entropy, abs=1e-6)
