"""The targets, the advantages and the loss, against values worked out by hand."""

from math import log

import numpy as np
import pytest
import torch

from wildsuit import make_rules
from wildsuit.agents.networks.features import WIDTH
from wildsuit.agents.networks.legal_moves import LegalMoves
from wildsuit.agents.networks.move_scorer import MoveScorer
from wildsuit.agents.training import ppo
from wildsuit.agents.training.optimiser import Device, Optimiser
from wildsuit.agents.training.playing import DECISION, LAST, OPEN
from wildsuit.agents.training.ppo import ppo_loss, set_advantages, with_targets
from wildsuit.agents.training.run import Run
from wildsuit.agents.training.settings import Settings
from wildsuit.agents.training.trainer import Trainer


def one_table(**columns):
    decisions = np.zeros((1, len(columns["next"])), DECISION)
    for name, column in columns.items():
        decisions[name] = column
    return decisions


def test_a_target_follows_its_own_seat_and_leaves_out_the_luck_of_sampling():
    values = {"value": [0.1, -0.3, 0.5, 0.6], "move_value": [0.2, -0.4, 0.7, 0.8]}
    decisions = one_table(next=[2, LAST, 3, LAST], reward=[0, -1, 0, 1], **values)
    third = 0.6 + 0.5 * (1 - 0.8)
    first = 0.5 + 0.5 * (third - 0.7)
    assert with_targets(decisions, 0.5)["target"].tolist() == pytest.approx([first, -1, third, 1])


def test_an_open_decision_lends_its_value_and_gets_no_target():
    decisions = one_table(next=[2, OPEN, OPEN], value=[0.125, 0.25, 0.5], move_value=9)
    assert with_targets(decisions, 1.0)["target"].tolist() == [0.5]


def test_a_hazard_pulls_a_target_towards_a_loss_but_leaves_the_last_reward():
    decisions = one_table(next=[1, LAST], value=[0, 0.5], reward=1, hazard=0.1)
    assert with_targets(decisions, 0.0)["target"].tolist() == pytest.approx([0.9 * 0.5 - 0.1, 1])


def test_advantages_are_standardised_within_each_task():
    decisions = np.zeros(6, DECISION)
    decisions["task"], decisions["value"] = [0, 0, 1, 1, 2, 2], 1
    decisions["target"] = [0, 2, 8, 4, 1.1, 0.9]  # The variances are 1, 4 and 0.01.
    set_advantages(decisions)
    assert decisions["advantage"].tolist() == pytest.approx([-1, 1, 1, -1, 1, -1], abs=1e-3)
    assert decisions["value_weight"].tolist() == pytest.approx([1, 1, 0.25, 0.25, 4, 4], abs=1e-3)


def test_the_loss_is_the_clipped_surrogate_plus_the_value_error_less_the_entropy():
    odds = [3, 1, 1, 3, 2, 1, 1, 1, 1]  # Four positions, with 2, 2, 3 and 2 moves.
    values = [0.5, 9, 1, 9, 9, 0.25, 9, 9, 0]
    decisions, outputs = np.zeros(4, DECISION), np.array([np.log(odds), values], np.float32)
    decisions["moves"] = [2, 2, 3, 2]
    decisions["chosen"], decisions["target"] = [0, 0, 1, 1], [1, -1, 0.25, 0.5]
    decisions["log_prob"] = np.log([1 / 2, 1 / 2, 1 / 8, 1])
    decisions["advantage"], decisions["value_weight"] = [2, -1, -1, 1], [1, 0.5, 1, 2]
    terms = np.zeros(4)
    ppo_loss(decisions, outputs, 0.2, 0.5, 0.05, np.zeros_like(outputs), terms)

    # The ratios are 1.5, 0.5, 2 and 0.5. Only the first two are clipped, as they have gained.
    surrogate = (1.2 * 2 + 0.8 * -1 + 2 * -1 + 0.5 * 1) / 4
    value_error = (0.5**2 + 0.5 * 2**2 + 0 + 2 * 0.5**2) / 4
    entropy = (2 * (log(4) - 0.75 * log(3)) + 1.5 * log(2) + log(2)) / 4
    assert terms[:3] / 4 == pytest.approx([-surrogate, value_error, -entropy], abs=1e-6)


def learner_of(folder, **settings):
    small = {"tables": 64, "rollout": 4, "width": 16, "opponent": "self"}
    return Trainer(Run.create(folder, make_rules("uno"), Settings(**small | settings))).learner


@pytest.mark.parametrize("device", ["cpu", "cpu:0"])  # With a number it is torch's, as a GPU is.
def test_the_gradient_is_what_autograd_finds_for_that_loss(tmp_path, device):
    learner = learner_of(tmp_path, depth=3, value_weight=0.5, device=device, learning_rate=0.03)
    learner.update(1.0)
    decisions, rng = with_targets(learner.tables.decisions, 0.5), np.random.default_rng(0)
    decisions["advantage"], decisions["value_weight"] = rng.normal(size=(2, len(decisions)))
    decisions["log_prob"] += rng.normal(0, 0.3, len(decisions))
    columns, shard = learner.tables.used_columns(), np.arange(len(decisions))
    found, _ = learner.gradient(learner.optimiser.narrowed(columns), columns, decisions, 0.3, shard)
    found = learner.optimiser.widened(found, columns)
    assert len(columns) < WIDTH

    rows, firsts = learner.tables.rows_of(decisions, np.arange(WIDTH)), decisions["moves"].cumsum()
    network = MoveScorer(rows.shape[1], [16] * 3, torch.relu)
    weights = torch.as_tensor(learner.optimiser.weights)
    torch.nn.utils.vector_to_parameters(weights, network.parameters())
    ratings = network(LegalMoves.of(decisions["moves"], rows, firsts, "cpu"))
    own = {name: torch.tensor(decisions[name].tolist()) for name in DECISION.names}
    made = torch.tensor(firsts) - own["moves"] + own["chosen"]
    ratio = (ratings.log_probs[made] - own["log_prob"]).exp()
    assert (ratio < 0.8).any() and (ratio > 1.2).any()
    gain = torch.min(ratio * own["advantage"], ratio.clamp(0.8, 1.2) * own["advantage"]).sum()
    error = ((ratings.values[made] - own["target"]).square() * own["value_weight"]).sum()
    entropy = -(ratings.log_probs.exp() * ratings.log_probs).sum()
    wanted = torch.autograd.grad(-gain + 0.5 * error - 0.3 * entropy, list(network.parameters()))
    np.testing.assert_allclose(found, torch.cat([each.ravel() for each in wanted]), 1e-3, 1e-3)


def test_muon_steps_alike_in_every_direction_and_the_rest_is_torchs_adam():
    layers = [(np.zeros((2, 3)), np.zeros(2)), (np.zeros((2, 2)), np.zeros(2))]
    optimiser, weights = Optimiser(layers, Device(torch.device("cpu"))), torch.zeros(14)
    adam = torch.optim.Adam([weights], 0.1, eps=1e-5)
    for scale, gradient in zip(
        (9, 0.01), np.random.default_rng(0).normal(size=(2, 14)), strict=True
    ):
        gradient[:6] = [10, 0, 0, 0, 1, 0]
        weights.grad = torch.tensor(scale * gradient, dtype=torch.float32)
        optimiser.step(weights.grad.numpy(), 0.1)
        torch.nn.utils.clip_grad_norm_([weights], 0.5)
        adam.step()
    np.testing.assert_allclose(optimiser.weights[6:], weights[6:], 1e-4)
    assert optimiser.weights[:6] == pytest.approx([-1, 0, 0, 0, -1, 0], abs=0.35)


class Lowest:
    def choose_batch(self, turns):
        return turns.masks.argmax(axis=1)


@pytest.mark.parametrize("settings", [{"mix": True}, {"opponent": f"{__name__}:Lowest"}])
def test_no_result_depends_on_the_threads(tmp_path, monkeypatch, settings):
    monkeypatch.setattr(ppo, "SHARD", 16)
    one, three = (learner_of(tmp_path / str(n), threads=n, **settings) for n in (1, 3))
    for _ in range(3):
        assert one.update(1.0)[1] == three.update(1.0)[1] != {}
    assert np.array_equal(one.optimiser.weights, three.optimiser.weights)


def test_minibatches_grow_with_the_run(tmp_path):
    learner, steps = learner_of(tmp_path, rollout=12), []
    for updates in (0, 0, 100, 10_000):
        learner.steps = updates * 64 * 12
        learner.update(1.0)
        steps.append(int(learner.optimiser.state()["adam.1.step"]))
    assert np.diff(steps).tolist() == [12, 6, 2]
