"""PPO's loss, against values worked out by hand."""

from math import log
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from stable_baselines3.common.logger import Logger

from wildsuit.agents.networks.move_scorer import MoveScorer
from wildsuit.agents.training.ppo import Learner
from wildsuit.agents.training.rollout import Rollout
from wildsuit.agents.training.settings import Settings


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
    advantages, value_weights = np.float32([[2, -1, -1, 1], [1, 0.5, 1, 2]])
    learner = SimpleNamespace(rollout=rollout, policy=SimpleNamespace(layers=network), device="cpu")
    vars(learner).update(settings=Settings(), logger=Logger(None, []))
    vars(learner).update(vf_coef=0.5, ent_coef=0.1, remaining=0.5)
    loss = Learner._loss(learner, decisions, advantages, value_weights)

    # The ratios are 1.5, 0.5, 2 and 0.5. Only the first two are clipped, as they have gained.
    surrogate = (1.2 * 2 + 0.8 * -1 + 2 * -1 + 0.5 * 1) / 4
    value_error = (0.5**2 + 0.5 * 2**2 + 0 + 2 * 0.5**2) / 4
    entropy = (2 * (log(4) - 0.75 * log(3)) + 1.5 * log(2) + log(2)) / 4
    assert loss.item() == pytest.approx(-surrogate + 0.5 * value_error - 0.05 * entropy, abs=1e-6)
