"""`BaseEnv`: from keywords to a batch of tables. Each adapter adds one library's way to step it."""

import copy
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, ClassVar, NoReturn, Self

import numpy as np
from gymnasium.spaces import Box, Dict, Discrete

from ..agent_api.agent import Agent, name_of
from ..batches.batch import Entrant
from ..batches.kernel import MAX_OPPONENTS
from ..batches.learner import KEYWORDS, LearnerBatch
from ..batches.render import checked_render_mode, render
from ..engine.episodes import LEARNER
from ..engine.state import Array
from ..observations.kinds import Observations
from ..observations.spaces import observation_space
from ..rules import RULE_NAMES, Rules, make_rules, split_keywords
from ..utils.checks import flag, quoted, whole_number

# From whatever names an agent, to one that plays all these rules. This folder knows none.
Loader = Callable[[Any, Sequence[Rules]], Agent]
Games = str | Rules | Sequence[str | Rules]  # From a list for one deck, each episode draws one.
SEATING = ("opponent", "partner", "seat")
SHARED_METHODS = ("get_wrapper_attr", "set_wrapper_attr", "set_opponents")  # Of all of a batch.
MAX_MIX = 4096
_WITH_MASK = "mask_in_observation"


def _unsettable(cause: str) -> property:
    def refuse(_env: object, _value: object) -> NoReturn:
        raise AttributeError(cause)

    return property(fset=refuse)


class BaseEnv:
    """With a loader the learner has one seat, and agents the others. Without, it has them all."""

    _keywords: ClassVar[tuple[str, ...]] = ("game", "render_mode", _WITH_MASK, *SEATING, *KEYWORDS)
    opponents = _unsettable("there is no opponents to set: set opponent to a list")

    def __init__(
        self,
        games: Games,
        size: int,
        keywords: Mapping[str, Any],
        load: Loader | None = None,
    ) -> None:
        options, house_rules = split_keywords(keywords, self._keywords)
        if wants_text(options):
            raise ValueError(
                'observation="text" is for gymnasium.make and gymnasium.make_vec: '
                "Stable-Baselines3, PettingZoo and make_tables take only arrays"
            )
        self.render_mode = options.pop("render_mode", None)
        self._with_mask = flag(_WITH_MASK, options.pop(_WITH_MASK, False))
        agents = options.pop("opponent", "heuristic"), options.pop("partner", None)
        self.batch, self._load = LearnerBatch(_mix(games, house_rules), size, **options), load
        self.batch.wraps_errors = False
        if load:
            self._seat_agents(*agents)

    @property
    def rules(self) -> Any:
        """The `Rules` in play or, if each episode draws them, a tuple of all."""
        return self.batch.rules if len(self.batch.mix) == 1 else self.batch.mix

    @property
    def action_names(self) -> list[str]:
        return list(self.batch.action_names)

    @property
    def render_mode(self) -> str | None:
        return self._render_mode

    @render_mode.setter
    def render_mode(self, mode: str | None) -> None:
        self._render_mode = checked_render_mode(mode)

    @property
    def opponent(self) -> Any:
        return self._opponent

    @opponent.setter
    def opponent(self, opponent: Any) -> None:
        self._seat_agents(opponent, getattr(self, "partner", None))

    @property
    def partner(self) -> Any:
        return self._partner

    @partner.setter
    def partner(self, partner: Any) -> None:
        self._seat_agents(getattr(self, "opponent", None), partner)

    def set_opponents(self, opponents: Any) -> None:
        """Each episode that begins from now on draws one of these agents."""
        self.opponent = opponents

    def get_wrapper_attr(self, name: str) -> Any:
        return getattr(self, name)

    def set_wrapper_attr(self, name: str, value: Any, *, force: bool = True) -> bool:
        """Gymnasium's way through any wrappers. A fixed keyword raises from behind them too."""
        if found := force or hasattr(type(self), name) or hasattr(self, name):
            setattr(self, name, value)
        return found

    def state(self) -> Array:
        """Every hand, for a critic: 54 counts a seat, from the learner's, in a row a table."""
        return self.batch.exclusively(self.batch.state)

    def __copy__(self) -> Self:
        """Two environments that shared their tables would each lose track of them."""
        return copy.deepcopy(self)

    def _seat_agents(self, opponent: Any, partner: Any) -> None:
        if (load := self._load) is None:
            raise AttributeError("there is no agent to set: every seat is yours")

        def pool(role: str, given: Any) -> list[Entrant]:
            specs, mix = _listed(given), self.batch.mix
            whole_number(f"the number of {role}s", len(specs), 1, MAX_OPPONENTS)
            return [Entrant(f"the {role} {name_of(spec)}", load(spec, mix)) for spec in specs]

        opponents = pool("opponent", opponent)
        self.batch.set_opponents(opponents, [] if partner is None else pool("partner", partner))
        self._opponent, self._partner = opponent, partner

    def _spaces(self) -> tuple[Any, Discrete]:
        """The observation space and the action space of one table."""
        seen: Any = observation_space(self.batch.players, self.batch.kind)
        actions = len(self.batch.action_names)
        if self._with_mask:
            parts = seen.spaces if self.batch.kind.has_history else seen
            seen = Dict(self._shown(parts, Box(0, 1, (actions,), np.int8)))
        moves: Any = Discrete(actions)
        if self.batch.policies["skips_forced"][LEARNER]:
            moves.skip_forced = True  # A model keeps its spaces, and a memory must know this.
        return seen, moves

    def _shown(self, seen: Any, masks: Any) -> Any:
        """The learner's observation. It is never nested, which Stable-Baselines3 would refuse."""
        if not self._with_mask:
            return seen
        return (seen if isinstance(seen, dict) else {"observation": seen}) | {"action_mask": masks}

    def _frames(self, tables: Iterable[int]) -> list[Any]:
        return [render(self.batch.view(table), self.render_mode) for table in tables]


def seeding(np_random: Any) -> Any:
    """Gymnasium's property, such that a generator that is set decides the episodes to come."""

    def set_generator(env: BaseEnv, generator: object) -> None:
        if not isinstance(generator, np.random.Generator):
            raise ValueError(f"np_random must be a NumPy Generator, not {quoted(generator)}")
        env.batch.exclusively(env.batch.seed, int(generator.integers(1 << 63)))
        np_random.fset(env, generator)

    return np_random.setter(set_generator)


def rows_of(observations: Observations, tables: Array) -> Sequence[Observations]:
    """A copy of each of these tables' observations."""
    if isinstance(observations, dict):
        parts = observations.items()
        return [{name: part[table].copy() for name, part in parts} for table in tables]
    return observations[tables]


def wants_text(keywords: Mapping[str, Any]) -> bool:
    return str(keywords.get("observation")).strip().casefold() == "text"


def _listed(given: Any) -> Sequence[Any]:
    return given if isinstance(given, list | tuple) else [given]


def _mix(given: Games, house_rules: Mapping[str, Any]) -> list[Rules]:
    games = _listed(given)
    if not 1 <= len(games) <= MAX_MIX:
        raise ValueError(f"a list of rules must have 1 to {MAX_MIX:,} of them, not {len(games):,}")
    mix = [make_rules(each, **house_rules) for each in games]
    if other := next((each for each in mix if each.deck.name != mix[0].deck.name), None):
        raise ValueError(
            f"a list of rules must be for one deck, but {quoted(mix[0].game)} is for "
            f"{mix[0].deck.title} and {quoted(other.game)} for {other.deck.title}"
        )
    return mix


# As plain attributes these could be set, and the tables would play on as before.
for _name in (*KEYWORDS, *RULE_NAMES, _WITH_MASK, "full_info", "game", "seat", "max_episode_steps"):
    setattr(BaseEnv, _name, _unsettable(f"{_name} is fixed when the environment is made"))
