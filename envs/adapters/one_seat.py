"""What the environments with one seat for the learner have in common."""

from collections.abc import Callable
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete

from ..agent_api.agent import Agent, name_of
from ..batches.batch import Entrant
from ..batches.facade import Facade
from ..batches.learner import LearnerBatch
from ..observations.spaces import observation_space
from ..rules import Rules
from ..utils.checks import quoted

Loader = Callable[[Any, Rules], Agent]  # From whatever names an agent.


class Opponents:
    """The agents in a batch's other seats, as the user names them."""

    def __init__(self, batch: LearnerBatch, load: Loader, opponent: Any, partner: Any) -> None:
        self.batch, self._load = batch, load
        batch.wraps_errors = False
        self.seat(opponent, partner)

    def seat(self, opponent: Any, partner: Any) -> None:
        specs = opponent if isinstance(opponent, list | tuple) else [opponent]
        opponents = [self._entrant("opponent", spec) for spec in specs]
        self.batch.set_opponents(
            opponents, None if partner is None else self._entrant("partner", partner)
        )
        self.opponent, self.partner = opponent, partner

    def _entrant(self, role: str, spec: Any) -> Entrant:
        return Entrant(f"the {role} {name_of(spec)}", self._load(spec, self.batch.rules))


class OneSeat(Facade):
    """New opponents play from each table's next episode."""

    _opponents: Any  # None where the batch's maker seats the agents itself.

    def _sit_down(self, batch: LearnerBatch, opponents: Opponents | None) -> tuple[Any, Discrete]:
        """Returns the observation space and the action space of one table."""
        self.batch, self._opponents = batch, opponents
        seen = observation_space(self.batch.players, self.batch.kind)
        return seen, Discrete(len(batch.action_names))

    @property
    def rules(self) -> Rules:
        return self.batch.rules

    @property
    def opponent(self) -> Any:
        return self._opponents.opponent

    @opponent.setter
    def opponent(self, opponent: Any) -> None:
        self._opponents.seat(opponent, self.partner)

    @property
    def partner(self) -> Any:
        return self._opponents.partner

    @partner.setter
    def partner(self, partner: Any) -> None:
        self._opponents.seat(self.opponent, partner)

    def set_opponents(self, opponents: Any) -> None:
        """Each episode that begins from now on draws one of these agents."""
        self.opponent = opponents


class GymOneSeat(OneSeat):
    """As in Gymnasium's own environments, `np_random` decides the episodes to come."""

    np_random_seed: Any

    def _sit_down(self, batch: LearnerBatch, opponents: Opponents | None) -> tuple[Any, Discrete]:
        batch.seed(self.np_random_seed)  # So that it repeats a run that was given no seed.
        return super()._sit_down(batch, opponents)

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "np_random":
            if not isinstance(value, np.random.Generator):
                raise ValueError(f"np_random must be a NumPy Generator, not {quoted(value)}")
            self.batch.exclusively(self.batch.seed, int(value.integers(1 << 63)))
        super().__setattr__(name, value)
