"""MaskablePPO with a rollout loop that works on whole batches. Its update is the stock one."""

import io
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.buffers import MaskableRolloutBufferSamples
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.utils import ConstantSchedule

from wildsuit.envs.adapters.sb3_vec_env import SB3VecEnv
from wildsuit.envs.batches.learner import LearnerBatch
from wildsuit.envs.engine.state import Array

from ..networks.choices import Choices
from .policy import MovePolicy
from .settings import Settings

_ADAM_PARTS = ("step", "exp_avg", "exp_avg_sq")


class Rollout:
    """Stands in for SB3's buffer.

    The tables are independent games, so each step of the batch is a fair minibatch as it is.
    Nothing has to be shuffled or copied, and each move is described only once.
    """

    def __init__(self, steps: int, tables: int, rng: np.random.Generator) -> None:
        self.rng = rng
        self.decisions: list[tuple[Choices, torch.Tensor, torch.Tensor]] = []
        self.values, self.rewards, self.ongoing, self.advantages = np.zeros(
            (4, steps, tables), np.float32
        )

    @property
    def returns(self) -> Array:
        return self.values + self.advantages

    def estimate_advantages(self, last_values: Array, gae_lambda: float) -> None:
        """Generalised advantage estimation, without a discount."""
        ahead = last_values
        for step in reversed(range(len(self.values))):
            self.advantages[step] = self.rewards[step] + self.ongoing[step] * ahead
            self.advantages[step] -= self.values[step]
            ahead = self.values[step] + gae_lambda * self.advantages[step]

    def get(self, _batch_size: int) -> Iterator[MaskableRolloutBufferSamples]:
        for step in self.rng.permutation(len(self.decisions)):
            choices, actions, log_probs = self.decisions[step]
            values, advantages = (
                torch.from_numpy(array[step]).to(actions.device)
                for array in (self.values, self.advantages)
            )
            sample: Any = (
                choices,
                actions,
                values,
                log_probs,
                advantages,
                values + advantages,
                None,
            )
            yield MaskableRolloutBufferSamples(*sample)


class Learner:
    """Drives a real MaskablePPO, `model`, on a batch of tables."""

    def __init__(
        self, batch: LearnerBatch, settings: Settings, seed: int, device: torch.device
    ) -> None:
        self.batch, self.settings = batch, settings
        # A needless draw costs so little that the full bonus would buy it.
        self._entropy = settings.entropy / (10 if batch.rules.draw_freely else 1)
        self.rng = np.random.default_rng(seed)
        with torch.random.fork_rng([]):
            torch.random.default_generator.manual_seed(seed)
            self.model = MaskablePPO(
                MovePolicy,
                SB3VecEnv(batch),
                learning_rate=settings.learning_rate,
                n_steps=settings.rollout,
                batch_size=settings.tables,
                n_epochs=settings.epochs,
                gamma=1.0,
                gae_lambda=settings.gae_lambda,
                clip_range=settings.clip_range,
                vf_coef=settings.value_weight,
                policy_kwargs={
                    "rules": batch.rules.as_dict(),
                    "hidden": [settings.width] * settings.depth,
                },
                device=device,
            )
        self.model.set_logger(Logger(None, []))
        self.policy: Any = self.model.policy
        batch.seed(seed)
        self.deal_anew()

    def deal_anew(self) -> None:
        """Drop the games in play, and begin others."""
        self._choices = self._read(self.batch.reset().observations)

    def iterate(self, remaining: float) -> Array:
        """Play one rollout and learn from it. Returns the outcomes of the games that ended.

        `remaining` is the share of the budget that is left.
        """
        outcomes = self._collect()
        rate = self.settings.learning_rate * remaining
        self.model.lr_schedule = ConstantSchedule(rate)
        self.model.ent_coef = self._entropy * remaining
        self.model.train()
        return outcomes

    def weights(self) -> dict[str, Array]:
        """A copy of the network's tensors."""
        return {name: _copy(tensor) for name, tensor in self.policy.state_dict().items()}

    def load_weights(self, tensors: dict[str, Array]) -> None:
        self.policy.load_state_dict({name: torch.tensor(array) for name, array in tensors.items()})

    def optimiser_state(self) -> dict[str, Array]:
        """A copy of what Adam remembers of each of the network's tensors."""
        state = self.policy.optimizer.state_dict()["state"]
        return {f"adam.{n}.{part}": _copy(state[n][part]) for n in state for part in _ADAM_PARTS}

    def load_optimiser_state(self, tensors: dict[str, Array]) -> None:
        saved = self.policy.optimizer.state_dict()
        for number, weights in enumerate(self.policy.parameters()):
            parts = {part: tensors.get(f"adam.{number}.{part}") for part in _ADAM_PARTS}
            shapes = [getattr(array, "shape", None) for array in parts.values()]
            if shapes != [(), weights.shape, weights.shape]:
                raise ValueError("the optimiser's state does not fit the network")
            saved["state"][number] = {part: torch.tensor(array) for part, array in parts.items()}
        self.policy.optimizer.load_state_dict(saved)

    def as_zip(self, steps: int) -> bytes:
        """The model as `MaskablePPO.load` reads it."""
        self.model.num_timesteps, self.model.ent_coef = steps, self._entropy
        archive = io.BytesIO()
        self.model.save(archive)
        return archive.getvalue()

    def _read(self, observations: Array) -> Choices:
        return self.policy.read(observations, self.policy.device)

    @torch.no_grad()
    def _collect(self) -> Array:
        rollout = Rollout(self.settings.rollout, self.batch.size, self.rng)
        ended = []
        for now in range(self.settings.rollout):
            waits = self.rng.standard_exponential(len(self._choices.rows), np.float32) + 1e-30
            noise = -torch.from_numpy(waits).to(self.policy.device).log_()
            actions, values, log_probs = self.policy.layers(self._choices).act(noise)
            step = self.batch.advance(self.batch.orders_for(actions.cpu().numpy()))
            # A game cut short by `max_moves` is scored, so there is no value to add to its reward.
            outcomes = step.outcomes.copy()
            finished = outcomes["done"]
            self.batch.deal_again(finished, step)

            rollout.decisions.append((self._choices, actions, log_probs))
            rollout.values[now] = values.cpu().numpy()
            rollout.rewards[now], rollout.ongoing[now] = outcomes["reward"], ~finished
            ended.append(outcomes[finished])
            self._choices = self._read(step.observations)

        last_values = self.policy.layers(self._choices).position_values.cpu().numpy()
        rollout.estimate_advantages(last_values, self.settings.gae_lambda)
        self.model.rollout_buffer = rollout  # type: ignore[assignment]
        self.model.num_timesteps += rollout.values.size
        return np.concatenate(ended)


def _copy(tensor: torch.Tensor) -> Array:
    return tensor.cpu().numpy().copy()
