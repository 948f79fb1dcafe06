"""The learner: PPO on every seat's decisions. `Learner.update` is one whole update."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from wildsuit.envs.engine.state import Array

from ..networks.bot import Bot
from ..networks.legal_moves import LegalMoves
from ..networks.move_scorer import MoveScorer
from .playing import LAST, OPEN, Rollout, TrainingTables
from .settings import Settings

LOST = -1.0  # The reward for a lost game.
MAX_GRAD_NORM = 0.5
AVERAGED_SHARE = 0.05  # The run's bot is a moving average over about this much of its steps.
MUON_MOMENTUM = 0.9
MUON_RATE = 5.0  # As a multiple of Adam's learning rate.
MUON_DECAY = 0.02  # Its steps never shrink, so without weight decay the weights would wander off.
NEWTON_SCHULZ = 3.4445, -4.775, 2.0315  # The coefficients that Muon's authors tuned.


class Minibatch(NamedTuple):
    choices: LegalMoves  # The moves of all its decisions, end to end. The rest is one a decision.
    chosen: Tensor  # The place in `choices` of the move that was made,
    log_prob: Tensor  # and its log-probability at the time.
    target: Tensor
    advantage: Tensor
    value_weight: Tensor


class Learner:
    """`latest` is the network as a bot, and `average` the moving average of its weights."""

    def __init__(self, first: Bot, tables: TrainingTables, settings: Settings, seed: int) -> None:
        self.latest = self.average = first
        self.tables, self.settings, self.steps = tables, settings, 0
        self.rng, self.device = np.random.default_rng(seed), settings.torch_device()
        self.deal()

        inputs, hidden = first.layers[0][0].shape[1], [settings.width] * settings.depth
        with torch.random.fork_rng([]):  # The user's own generator is left as it was.
            self.network = MoveScorer(inputs, hidden, torch.relu).to(self.device)
        self.network.load_state_dict(
            {name.removeprefix("layers."): torch.tensor(a) for name, a in first.tensors().items()}
        )
        self.adam = torch.optim.Adam(self.network.parameters(), eps=1e-5, fused=True)
        matrices = [each for each in self.network.parameters() if each.ndim == 2]
        self.momenta = {each: torch.zeros_like(each) for each in matrices[:-1]}  # Muon's.
        for each in self.network.parameters():
            moments = {name: torch.zeros_like(each) for name in ("exp_avg", "exp_avg_sq")}
            self.adam.state[each] = {"step": each.new_zeros(())} | moments

    def deal(self) -> None:
        """Drop the games in play and their open decisions, and begin others."""
        self.tables.deal()
        self.rollout = Rollout(self.tables.size, self.latest.layers[0][0].shape[1])

    def update(self, remaining: float) -> tuple[Array, dict[str, float]]:
        """Play and learn. Returns the outcomes of the episodes that ended, and figures to log.

        The learning rate and the entropy bonus fall with the share of the run that is `remaining`.
        """
        settings, tables, rollout = self.settings, self.tables, self.rollout

        # 1. Play. The engine runs the network, and writes each decision into the rollout.
        rollout.keep_open()
        packed = self.latest.packed()
        outcomes = [tables.play(packed, rollout) for _ in range(settings.rollout)]
        new_steps = settings.rollout * tables.size
        self.steps += new_steps

        # 2. Work out each decision's target, and from that its advantage.
        decisions, figures = with_targets(rollout, settings.gae_lambda), {}
        if len(decisions) > 1:
            set_advantages(decisions)

            # 3. Step down the gradient of the loss, in shuffled minibatches.
            minibatches = max(round(len(decisions) / tables.size), 1)
            for _ in range(settings.epochs):
                for part in np.array_split(self.rng.permutation(len(decisions)), minibatches):
                    batch = minibatch(rollout, decisions[part], self.device)
                    loss, terms = ppo_loss(self.network, batch, settings, remaining)
                    self.adam.zero_grad()
                    loss.backward()
                    torch.nn.utils.clip_grad_norm_(self.network.parameters(), MAX_GRAD_NORM)
                    self.adam.param_groups[0]["lr"] = rate = settings.learning_rate * remaining
                    self.muon_step(MUON_RATE * rate)
                    self.adam.step()
            figures = {name: term.item() for name, term in terms.items()}
            if spread := decisions["target"].var():
                unexplained = (decisions["target"] - decisions["move_value"]).var()
                figures["explained_variance"] = 1 - unexplained / spread

        # 4. Move the average towards the new weights.
        arrays = [each.detach().cpu().numpy().copy() for each in self.network.parameters()]
        self.latest = self.latest.with_layers(list(zip(arrays[::2], arrays[1::2], strict=True)))
        share = min(new_steps / (AVERAGED_SHARE * self.steps), 1)
        pairs = zip(self.average.layers, self.latest.layers, strict=True)
        moved = [(w + share * (v - w), b + share * (c - b)) for (w, b), (v, c) in pairs]
        self.average = self.average.with_layers(moved)
        return np.concatenate(outcomes), figures

    @torch.no_grad()
    def muon_step(self, rate: float) -> None:
        """Update the hidden layers' weights, and clear their gradients so that Adam skips them.

        The features are strongly correlated, so a few directions dominate the gradient. Muon makes
        its momentum's singular values about equal, and so learns the other directions as quickly.
        """
        for weights, momentum in self.momenta.items():
            momentum.lerp_(weights.grad, 1 - MUON_MOMENTUM)  # type: ignore[arg-type]
            momentum.masked_fill_(momentum.abs() < 1e-12, 0)  # Subnormal numbers are very slow.
            weights.mul_(1 - rate * MUON_DECAY).sub_(orthogonalised(momentum), alpha=rate)
            weights.grad = None

    def optimiser_state(self) -> dict[str, Tensor]:
        """The live tensors, under their names in a checkpoint. Muon's momentum is `exp_avg`."""
        state: dict[str, Tensor] = {}
        for number, each in enumerate(self.network.parameters()):
            own = {"exp_avg": self.momenta[each]} if each in self.momenta else self.adam.state[each]
            state |= {f"adam.{number}.{name}": tensor for name, tensor in own.items()}
        return state


def with_targets(rollout: Rollout, trace: float) -> Array:
    """The decisions that are no longer open, with the targets of expected SARSA(lambda).

    Unlike GAE's, these leave out the luck of which later moves were sampled.
    """
    decisions = rollout.decisions
    error = np.zeros(len(decisions), np.float32)  # Target less Q. An open decision has none yet.
    for step in rollout.steps_backwards():
        own, after = decisions[step], np.maximum(decisions["next"][step], 0)
        ahead = decisions["value"][after] + trace * error[after]
        ahead += own["hazard"] * (LOST - ahead)
        own["target"] = np.where(own["next"] == LAST, own["reward"], ahead)
        error[step] = np.where(own["next"] == OPEN, 0, own["target"] - own["move_value"])
    return decisions[decisions["next"] != OPEN]


def set_advantages(decisions: Array) -> None:
    """Standardise within each task, and weight its value loss, so that none drowns another."""
    advantages, task = decisions["target"] - decisions["value"], decisions["task"]
    counts = np.bincount(task).clip(1)
    centred = advantages - (np.bincount(task, advantages) / counts)[task]
    variance = (np.bincount(task, centred**2) / counts)[task] + 1e-6
    decisions["advantage"] = centred / np.sqrt(variance)
    decisions["value_weight"] = np.minimum(np.median(variance) / variance, 4)


def minibatch(rollout: Rollout, decisions: Array, device: torch.device) -> Minibatch:
    rows, firsts = rollout.rows_of(decisions)
    columns = firsts + decisions["chosen"], *(decisions[name] for name in Minibatch._fields[2:])
    tensors = (torch.from_numpy(column.copy()).to(device) for column in columns)
    return Minibatch(LegalMoves.of(decisions["moves"], rows, firsts, device), *tensors)


def ppo_loss(
    network: MoveScorer, batch: Minibatch, settings: Settings, remaining: float
) -> tuple[Tensor, dict[str, Tensor]]:
    """The loss, which is a mean over the decisions, and its terms under SB3's names."""
    ratings, clip = network(batch.choices), settings.clip_range
    log_ratio = ratings.log_probs[batch.chosen] - batch.log_prob
    ratio = log_ratio.exp()
    clipped = ratio.clamp(1 - clip, 1 + clip)
    policy_loss = -torch.min(ratio * batch.advantage, clipped * batch.advantage).mean()
    error = ratings.values[batch.chosen] - batch.target
    value_loss = (error.square() * batch.value_weight).mean()
    entropy_loss = (ratings.log_probs.exp() * ratings.log_probs).sum() / len(batch.chosen)

    entropy_weight = settings.entropy * remaining
    loss = policy_loss + settings.value_weight * value_loss + entropy_weight * entropy_loss
    return loss, {
        "policy_gradient_loss": policy_loss,
        "value_loss": value_loss,
        "entropy_loss": entropy_loss,
        "approx_kl": (ratio - 1 - log_ratio).mean(),
    }


def orthogonalised(matrix: Tensor) -> Tensor:
    """Nearly the closest orthogonal matrix, by Newton-Schulz iteration."""
    if len(matrix) > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    linear, cubic, quintic = NEWTON_SCHULZ
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(4):
        square = matrix @ matrix.T
        higher = torch.addmm(square, square, square, beta=cubic, alpha=quintic)
        matrix = torch.addmm(matrix, higher, matrix, beta=linear)
    return matrix
