"""What the games ask of whatever chooses moves, and the one way in which they ask it."""

import copy
import os
from typing import Any, Protocol, TypeAlias, cast, runtime_checkable

import numpy as np

from ..compiler.jit import Function
from ..engine import single
from ..engine.episodes import MISCALL
from ..engine.policy import EXTERNAL, MICROSECONDS_A_CALL, POLICY, PolicyFunction, address_of
from ..engine.state import Array
from ..game_state.facts import copy_of
from ..game_state.view import IllegalMove, View
from ..observations.kinds import ObservationKind, kind_named, require_shown
from ..rules import Rules
from ..rules.cards import PLAIN_MOVES
from ..utils import seeds
from ..utils.checks import at, quoted, whole_number
from ..utils.messages import error_text_with_place
from .actions import BadActions, checked_actions
from .turns import Turns

_LOW_63 = (1 << 63) - 1
_A_CARD = len(PLAIN_MOVES)  # The first action that lays one.


@runtime_checkable
class ViewAgent(Protocol):
    """One that also has `reseed(number)` gets it before each move, which makes it repeatable."""

    def choose(self, view: View) -> str | int:
        """A legal move or an action's number. The call is added, unless it has `calls = True`."""


@runtime_checkable
class BatchAgent(Protocol):
    """It may set `observation` to the kind that it reads, and `skip_forced` to be asked less."""

    def choose_batch(self, turns: Turns) -> Any:
        """An action's number for each row."""


Agent: TypeAlias = ViewAgent | BatchAgent


def _read_only(method: Function) -> Function:
    return cast(Function, property(cast(Any, method).__get__, doc=method.__doc__))


class SeededAgent:
    """A name and a stream of keys for `choose`. In a batch, each row brings its own key."""

    def __init__(self, name: str, seed: int | None) -> None:
        self.name, self._key = name, seeds.key(seed, "agent")

    def reseed(self, number: int) -> None:
        self._key = whole_number("seed", number, 0) & _LOW_63

    def _next_key(self) -> int:
        key, self._key = self._key, single.random_at(self._key, -1 << 40)
        return key

    def __repr__(self) -> str:
        return f"<agent {self.name}>"


class StatelessAgent(SeededAgent):
    """One of ours, whose move follows from a view and a key. Threads may share it.

    Batches never call `choose` or `choose_batch`, so they cannot be replaced: wrap the agent.
    """

    def __init_subclass__(cls) -> None:
        if vars(cls).keys() & {"choose", "choose_batch"}:
            raise TypeError("the engine would not call this choose: wrap the agent instead")

    def move(self, view: View, key: int) -> int:
        raise NotImplementedError

    def moves(self, turns: Turns) -> Array:
        keys = policy_keys(turns).tolist()
        return np.array([self.move(turns.view(row), key) for row, key in enumerate(keys)], np.int64)

    def policy(self) -> tuple[int, int, int, bool]:
        """The engine's POLICY record, valid while this agent lives."""
        return EXTERNAL, 0, 0, True

    def check_rules(self, rules: Rules) -> None:
        """Raise `ValueError` if this agent cannot play under these rules."""

    @_read_only
    def choose(self, view: View) -> str:
        """A legal move, with the call where it is due."""
        require_turn(view)
        self.check_rules(view.rules)
        return view.with_call(self.move(view, self._next_key()))

    @_read_only
    def choose_batch(self, turns: Turns) -> Array:
        """An action's number for each row."""
        for rules in turns.rules:
            self.check_rules(rules)
        return with_calls(turns, self.moves(turns))


class CompiledAgent(StatelessAgent):
    """One that the engine can run without coming back to Python.

    `settings` is an array that the function reads through its last argument, an address.
    """

    cost = 0  # About how many microseconds a decision takes, so that Ctrl-C is heard in time.

    def __init__(self, name: str, function: PolicyFunction, seed: int | None = None) -> None:
        super().__init__(name, seed)
        self.function, self.settings = function, np.zeros(1)

    def policy(self) -> tuple[int, int, int, bool]:
        return address_of(self.function), self.settings.ctypes.data, self.cost, True

    def move(self, view: View, key: int) -> int:
        return int(self._moves(view.book, np.zeros(1, np.int64), view.record, np.array([key]))[0])

    def moves(self, turns: Turns) -> Array:
        return self._moves(*turns.for_compiled_code(), policy_keys(turns))

    def _moves(self, books: Array, book_of: Array, views: Array, keys: Array) -> Array:
        policy, moves = np.array([self.policy()], POLICY), np.empty(len(views), np.int64)
        size = max(1, MICROSECONDS_A_CALL // max(self.cost, 1))
        for rows in (slice(start, start + size) for start in range(0, len(views), size)):
            single.choose(policy, books, book_of[rows], views[rows], keys[rows], moves[rows])
        return moves


def policy_keys(turns: Turns) -> Array:
    """Each row's key, as the engine would hand it to a policy."""
    return turns.keys.view(np.int64) & _LOW_63


def with_calls(turns: Turns, moves: Array) -> Array:
    """The moves as actions of tables with `call="manual"`, which have them again with the call."""
    count = len(turns.rules[0].deck.moves)
    if turns.masks.shape[1] == count:
        return moves
    due = np.empty(len(moves), bool)
    single.calls_due(*turns.for_compiled_code(), moves, due)
    return moves + count * due


def calls_due(turns: Turns) -> Array:
    """Whether each of the deck's moves would need the call in each row."""
    due = np.empty(len(turns), bool)
    single.calls_due(*turns.for_compiled_code(), np.full(len(turns), _A_CARD), due)
    return due[:, None] & np.array([move.card is not None for move in turns.rules[0].deck.moves])


def chances_with_calls(turns: Turns, chances: Array) -> Array:
    """As `with_calls`, for a row of each move's probability."""
    if turns.masks.shape[1] == chances.shape[1]:
        return chances
    due = calls_due(turns)
    return np.hstack([chances * ~due, chances * due])


def require_turn(view: View) -> None:
    """Compiled code must never be asked to choose among no moves."""
    if view.to_move != view.seat:
        raise ValueError(f"seat {view.seat} has no move to choose: it is not its turn")


def name_of(agent: object) -> str:
    """What to call an agent, or what names one, in messages and tables."""
    if isinstance(agent, str | os.PathLike):
        return os.fspath(agent)
    return str(getattr(agent, "name", type(agent).__name__))


def is_compiled(agent: Agent) -> bool:
    return isinstance(agent, CompiledAgent)


def is_stateless(agent: Agent) -> bool:
    return isinstance(agent, StatelessAgent)


def may_remember(agent: Agent) -> bool:
    """Whether it could carry one game's cards into another. Only our own classes are believed."""
    ours = type(agent).__module__.startswith("wildsuit.")
    return not (is_stateless(agent) or (ours and getattr(agent, "memoryless", False)))


def judges_the_call(agent: Agent) -> bool:
    calls = getattr(agent, "calls", False)
    return isinstance(calls, bool | np.bool_) and bool(calls)  # A number would be a counter.


def read_choice(agent: Agent, view: View, move: str | int) -> tuple[int, bool]:
    """The action, and whether the agent got the call wrong. A false call always counts."""
    action, called = view.read_move(move)
    return action, called != view.call_is_due(action) and (called or judges_the_call(agent))


def reads_clues(agent: Any) -> bool:
    return not (is_compiled(agent) and hasattr(agent.function, "ignores_clues"))


def answers_in_batches(agent: Agent) -> bool:
    """Whether a batch asks it through `choose_batch`."""
    return hasattr(agent, "choose_batch") and not is_stateless(agent)


def observation_kind(agent: Agent) -> ObservationKind:
    return kind_named(
        getattr(agent, "observation", "summary") if answers_in_batches(agent) else "summary"
    )


def policy_of(agent: Any, rules: Rules) -> tuple[int, int, int, bool]:
    """The agent's POLICY record, if it can play under these rules."""
    if hasattr(agent, "check_rules"):
        agent.check_rules(rules)
    if is_stateless(agent):
        return agent.policy()
    with at(name_of(agent)):
        require_shown(rules, observation_kind(agent))
        if (calls := judges_the_call(agent)) and answers_in_batches(agent):
            raise ValueError("calls = True needs choose, as choose_batch has the call made for it")
    # For one that judges the call, no move is forced.
    return EXTERNAL, 0, 0, bool(getattr(agent, "skip_forced", False)) and not calls


class BadAnswer(Exception):
    """What `answer` raises, for its caller to tell as an `AgentFailure`."""

    def __init__(self, row: int, cause: str, illegal: bool) -> None:
        self.row, self.cause, self.illegal = row, cause, illegal


def answer(agent: Any, turns: Turns) -> Array:
    """The agent's moves, each in range and with `MISCALL` added where it got the call wrong."""
    if is_stateless(agent):
        return agent.moves(turns)
    if answers_in_batches(agent):
        given = _call(0, agent.choose_batch, turns)
        try:
            return checked_actions(given, len(turns), len(turns.rules[0].deck.moves))
        except BadActions as bad:
            raise BadAnswer(bad.row, f"gave a bad answer from choose_batch: {bad}", True) from None
    keys = policy_keys(turns).tolist()
    return np.array([_choose(agent, turns.view(row), key, row) for row, key in enumerate(keys)])


def illegal_answer(view: View, move: object, row: int, in_batch: bool) -> BadAnswer:
    try:
        view.read_move(move)  # type: ignore[arg-type]
    except IllegalMove as error:
        place = f" in row {row}" if in_batch else ""
        return BadAnswer(row, f"played the illegal move {quoted(move)}{place}: {error}", True)
    raise AssertionError(f"{move} is legal")


def _choose(agent: Any, view: View, key: int, row: int) -> int:
    handed = copy.copy(view)
    handed.record = copy_of(view.record)  # The agent is free to scribble on its own.
    if hasattr(agent, "reseed"):
        _call(row, agent.reseed, key)
    move = _call(row, agent.choose, handed)
    try:
        action, miscalled = read_choice(agent, view, move)
    except IllegalMove:
        raise illegal_answer(view, move, row, in_batch=False) from None
    return action + MISCALL * miscalled


def _call(row: int, method: Any, argument: object) -> Any:
    try:
        return method(argument)
    except (Exception, SystemExit) as error:
        raise BadAnswer(row, f"raised {error_text_with_place(error)}", False) from error
