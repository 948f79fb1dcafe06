"""The learner: PPO on every seat's decisions. `Learner.update` is one whole update."""

import math
from functools import partial
from typing import Any

import numpy as np

from wildsuit.envs.compiler.intrinsics import scratch
from wildsuit.envs.compiler.jit import kernel
from wildsuit.envs.engine.state import MAX_LEGAL_MOVES, Array

from ..networks.bot import Bot
from ..networks.move_scorer import forward_pass
from ..networks.network import LOGIT, VALUE
from .optimiser import Device, Optimiser
from .playing import LAST, OPEN, TrainingTables
from .settings import Settings

LOST = -1.0  # The reward for a lost game.
AVERAGED_SHARE = 0.05  # The run's bot is a moving average over about this much of its steps.
# The decisions whose gradient is one thread's job. It is fixed, so that sums are rounded alike
# on any number of cores.
SHARD = 256
# A minibatch starts with a decision for each table, and grows by as many in so many updates.
# Small ones learn sooner at first. Large ones keep more cores busy, and need fewer serial steps.
UPDATES_TO_GROW, MAX_GROWTH, LARGE_ENOUGH = 100, 8, 8192
TERMS = "policy_gradient_loss", "value_loss", "entropy_loss", "approx_kl"  # SB3's names.


class Learner:
    """`latest` is the network as a bot, and `average` the moving average of its weights."""

    def __init__(self, first: Bot, tables: TrainingTables, settings: Settings, seed: int) -> None:
        self.latest = self.average = first
        self.tables, self.settings, self.steps = tables, settings, 0
        self.rng, self.device = np.random.default_rng(seed), Device(settings.torch_device())
        self.optimiser = Optimiser(first.layers, self.device)
        tables.deal()

    def update(self, remaining: float) -> tuple[Array, dict[str, float]]:
        """Play and learn. Returns the results of the episodes that ended, and figures to log.

        The learning rate and the entropy bonus fall with the share of the run that is `remaining`.
        """
        settings, tables, optimiser = self.settings, self.tables, self.optimiser

        # 1. Play. The engine runs the network on every thread, and keeps each decision.
        results = tables.play(self.latest.packed())
        new_steps = settings.rollout * tables.size
        self.steps += new_steps

        # 2. Work out each decision's target, and from that its advantage.
        decisions, figures = with_targets(tables.decisions, settings.gae_lambda), {}
        if len(decisions) > 1:
            set_advantages(decisions)

            # 3. Step down the gradient of the loss, in shuffled minibatches that the threads share.
            columns, bonus = tables.used_columns(), settings.entropy * remaining
            most = min(MAX_GROWTH, settings.rollout, math.ceil(LARGE_ENOUGH / tables.size))
            growth = min(1 + self.steps // new_steps // UPDATES_TO_GROW, most)
            minibatches = max(round(len(decisions) / (growth * tables.size)), 1)
            rate = settings.learning_rate * remaining * math.sqrt(growth)
            for _ in range(settings.epochs):
                for batch in np.array_split(self.rng.permutation(len(decisions)), minibatches):
                    count = max(round(len(batch) / SHARD), 1) if self.device.is_host else 1
                    shards = [batch[first::count] for first in range(count)]
                    layers = optimiser.narrowed(columns)
                    work = partial(self.gradient, layers, columns, decisions, bonus)
                    gradients, terms = zip(*tables.team.map(work, shards), strict=True)
                    optimiser.step(optimiser.widened(sum(gradients), columns) / len(batch), rate)
            figures = dict(zip(TERMS, np.sum(terms, axis=0) / len(batch), strict=True))
            if spread := decisions["target"].var():
                unexplained = (decisions["target"] - decisions["move_value"]).var()
                figures["explained_variance"] = 1 - unexplained / spread

        # 4. Move the average towards the new weights.
        weights = self.device.get(optimiser.weights).copy()
        self.latest = self.latest.with_layers(optimiser.layers_of(weights))
        share = min(new_steps / (AVERAGED_SHARE * self.steps), 1)
        pairs = zip(self.average.layers, self.latest.layers, strict=True)
        moved = [(w + share * (v - w), b + share * (c - b)) for (w, b), (v, c) in pairs]
        self.average = self.average.with_layers(moved)
        return results, figures

    def gradient(
        self,
        layers: list[Any],
        columns: Array,
        decisions: Array,
        entropy_weight: float,
        shard: Array,
    ) -> tuple[Any, Array]:
        """The loss's gradient and its `TERMS`, summed over the decisions at these places.

        It backpropagates by hand, as autograd would keep the other threads waiting for the GIL.
        """
        device, settings, decisions = self.device, self.settings, decisions.take(shard)
        rows = device.put(self.tables.rows_of(decisions, columns))
        inputs, outputs = forward_pass(layers, rows, device.relu)

        slopes, terms = np.zeros(outputs.shape, np.float32), np.zeros(len(TERMS))
        weights = settings.clip_range, settings.value_weight, entropy_weight
        ppo_loss(decisions, device.get(outputs), *weights, slopes, terms)

        slope, parts = device.put(slopes).T, list[Any]()
        ones = device.library.ones_like(slope[:, 0])  # A product is quicker than a sum.
        for (weight, _), given in zip(layers[::-1], inputs[::-1], strict=True):
            parts = [(slope.T @ given).ravel(), ones @ slope, *parts]
            if given is not rows:
                slope = slope @ weight
                slope *= given > 0
        return device.library.concatenate(parts), terms


def with_targets(decisions: Array, trace: float) -> Array:
    """Those of each table's decisions that are no longer open, with their targets."""
    _set_targets(decisions, trace)
    return decisions.take(np.flatnonzero(decisions["next"] != OPEN))


@kernel
def _set_targets(decisions: Array, trace: float) -> None:
    """By expected SARSA(lambda). Unlike GAE, it leaves out the luck of sampling later moves."""
    for table in range(len(decisions)):
        for place in range(decisions.shape[1] - 1, -1, -1):
            own = decisions[table, place]
            if own.next == LAST:
                own.target = own.reward
            elif own.next != OPEN:
                after = decisions[table, own.next]
                error = 0.0 if after.next == OPEN else after.target - after.move_value
                ahead = after.value + trace * error
                own.target = ahead + own.hazard * (LOST - ahead)


def set_advantages(decisions: Array) -> None:
    """Standardise within each task, and weight its value loss, so that none drowns another."""
    advantages, task = decisions["target"] - decisions["value"], decisions["task"].astype(int)
    counts = np.bincount(task)
    centred = advantages - (np.bincount(task, advantages) / counts.clip(1))[task]
    variances = np.bincount(task, centred**2) / counts.clip(1) + 1e-6
    decisions["advantage"] = centred / np.sqrt(variances)[task]
    decisions["value_weight"] = np.minimum(np.median(variances[task]) / variances, 4)[task]


@kernel
def ppo_loss(
    decisions: Array,
    outputs: Array,
    clip: float,
    value_weight: float,
    entropy_weight: float,
    slopes: Array,
    terms: Array,
) -> None:
    """Add up the `TERMS`, and write the slope of their weighted sum by each move's outputs."""
    first, chances = 0, scratch(MAX_LEGAL_MOVES, np.float64)
    for index in range(len(decisions)):
        own = decisions[index]
        logits, made = outputs[LOGIT, first : first + own.moves], first + own.chosen

        # The policy is a softmax over the decision's moves.
        highest, total, entropy = logits[0], 0.0, 0.0
        for move in range(own.moves):
            highest = max(highest, logits[move])
        for move in range(own.moves):
            chances[move] = math.exp(logits[move] - highest)
            total += chances[move]
        log_total = highest + math.log(total)
        for move in range(own.moves):
            chances[move] /= total
            entropy -= chances[move] * (logits[move] - log_total)

        log_ratio = logits[own.chosen] - log_total - own.log_prob
        ratio, error = math.exp(log_ratio), outputs[VALUE, made] - own.target
        gain, clipped = ratio * own.advantage, min(max(ratio, 1 - clip), 1 + clip) * own.advantage
        terms[0] -= min(gain, clipped)
        terms[1] += own.value_weight * error**2
        terms[2] -= entropy
        terms[3] += ratio - 1 - log_ratio

        pull = gain if gain <= clipped else 0.0  # Once clipped, there is no more to gain.
        for move in range(own.moves):
            by_policy = pull * (chances[move] - (move == own.chosen))
            by_entropy = chances[move] * (logits[move] - log_total + entropy)
            slopes[LOGIT, first + move] = by_policy + entropy_weight * by_entropy
        slopes[VALUE, made] = value_weight * own.value_weight * 2 * error
        first += own.moves
