"""The learner: PPO on every seat's decisions, as a subclass of MaskablePPO.

It replaces the two halves of the stock loop. `collect_rollouts` lets the engine run the network,
and `train` takes the clipped step on the rows of legal moves. What it saves is a plain MaskablePPO.
"""

import io
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.utils import ConstantSchedule, explained_variance
from torch import Tensor

from wildsuit.envs.engine.state import Array

from ..networks.bot import Bot, layers_in
from ..networks.choices import Choices
from .optimiser import Muon
from .playing import TrainingTables
from .policy import MovePolicy, keywords_for
from .rollout import Rollout
from .settings import Settings


class Learner(MaskablePPO):
    """`first` gives the network's kind and its first weights, and `spaces` those of the zip."""

    policy: Any

    def __init__(
        self,
        tables: TrainingTables,
        first: Bot,
        zip_spaces: Sequence[spaces.Space[Any]],
        settings: Settings,
        seed: int,
        device: torch.device,
    ) -> None:
        super().__init__(
            MovePolicy,
            None,  # type: ignore[arg-type]
            learning_rate=settings.learning_rate,
            n_steps=settings.rollout,
            batch_size=settings.tables,
            n_epochs=settings.epochs,
            gamma=1.0,
            gae_lambda=settings.gae_lambda,
            clip_range=settings.clip_range,
            ent_coef=settings.entropy,
            vf_coef=settings.value_weight,
            policy_kwargs=keywords_for(first),
            device=device,
            _init_setup_model=False,
        )
        self.observation_space, self.action_space = zip_spaces
        self.n_envs = settings.tables
        with torch.random.fork_rng([]):
            self._setup_model()
        self.set_logger(Logger(None, []))
        self.policy.load_state_dict({n: torch.tensor(a) for n, a in first.tensors().items()})

        self.tables, self.first, self.settings = tables, first, settings
        self.muon = Muon(self.policy.layers, self.policy.optimizer)
        self.rng = np.random.default_rng(seed)
        self.remaining = 1.0  # The share of the run that is left. Learning slows in step with it.
        self.deal_anew()

    def collect_rollouts(self) -> Array:  # type: ignore[override]
        """Make `n_steps` moves at each table. Returns the outcomes of the episodes that ended."""
        network, outcomes = self.bot().packed(), []
        self.rollout.keep_open()
        for _ in range(self.n_steps):
            self.tables.play(network, self.rollout)
            outcomes.append(self.tables.results())
        self.num_timesteps += self.n_steps * self.tables.size
        return np.concatenate(outcomes)

    def deal_anew(self) -> None:
        """Drop the games in play and their open decisions, and begin others."""
        self.tables.deal()
        self.rollout = Rollout(self.tables.size, self.first.layers[0][0].shape[1])

    def train(self) -> None:
        decisions = self.rollout.closed(self.gae_lambda)
        if len(decisions) < 2:
            return
        advantages, value_weights = _standardised(decisions)
        self.lr_schedule = ConstantSchedule(self.settings.learning_rate * self.remaining)
        self._update_learning_rate(self.policy.optimizer)
        minibatches = max(round(len(decisions) / self.tables.size), 1)
        for _ in range(self.n_epochs):
            for part in np.array_split(self.rng.permutation(len(decisions)), minibatches):
                self.policy.optimizer.zero_grad()
                self._loss(decisions[part], advantages[part], value_weights[part]).backward()
                torch.nn.utils.clip_grad_norm_(self.policy.parameters(), self.max_grad_norm)
                self.muon.step()
        fit = explained_variance(decisions["move_value"], decisions["target"])
        self.logger.record("train/explained_variance", fit)

    def _loss(self, decisions: Array, advantages: Array, value_weights: Array) -> Tensor:
        def tensor(array: Array) -> Tensor:
            return torch.from_numpy(array.copy()).to(self.device)

        rows, firsts = self.rollout.rows_of(decisions)
        ratings = self.policy.layers(Choices.of(decisions["moves"], rows, firsts, self.device))
        chosen, advantage = tensor(firsts + decisions["chosen"]), tensor(advantages)

        log_ratio = ratings.log_probs[chosen] - tensor(decisions["log_prob"])
        ratio, clip = log_ratio.exp(), self.settings.clip_range
        policy_loss = -torch.min(ratio * advantage, ratio.clamp(1 - clip, 1 + clip) * advantage)
        error = ratings.values[chosen] - tensor(decisions["target"])
        value_loss = (error.square() * tensor(value_weights)).mean()
        entropy_loss = (ratings.log_probs.exp() * ratings.log_probs).sum() / len(decisions)

        self.logger.record("train/policy_gradient_loss", policy_loss.mean().item())
        self.logger.record("train/value_loss", value_loss.item())
        self.logger.record("train/entropy_loss", entropy_loss.item())
        self.logger.record("train/approx_kl", (ratio - 1 - log_ratio).mean().item())
        entropy_weight = self.ent_coef * self.remaining
        return policy_loss.mean() + self.vf_coef * value_loss + entropy_weight * entropy_loss

    def bot(self) -> Bot:
        """A copy of the network as it is now."""
        tensors = {
            name: each.cpu().numpy().copy() for name, each in self.policy.state_dict().items()
        }
        return self.first.with_layers(layers_in(tensors))

    def as_zip(self) -> bytes:
        """The model as `MaskablePPO.load` reads it."""
        archive = io.BytesIO()
        self.save(archive)
        return archive.getvalue()

    def _excluded_save_params(self) -> list[str]:
        own = ["tables", "first", "settings", "rollout", "muon", "rng", "remaining"]
        return super()._excluded_save_params() + own


def _standardised(decisions: Array) -> tuple[Array, Array]:
    """Advantages, and weights for the value loss, by which no task's rewards drown another's."""
    advantages, task = decisions["target"] - decisions["value"], decisions["task"]
    counts = np.bincount(task).clip(1)
    centred = advantages - (np.bincount(task, advantages) / counts)[task]
    variance = (np.bincount(task, centred**2) / counts)[task] + 1e-6
    weights = np.minimum(np.median(variance) / variance, 4)
    return (centred / np.sqrt(variance)).astype(np.float32), weights.astype(np.float32)
