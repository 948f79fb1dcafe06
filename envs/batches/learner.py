"""`LearnerBatch`: a batch that a learner steps. It is the core of every environment."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, NoReturn

import numpy as np
from gymnasium.error import ResetNeeded

from ..agent_api.actions import checked_actions
from ..agent_api.failure import AgentFailure
from ..compiler.intrinsics import aligned_zeros
from ..compiler.jit import c_function
from ..engine import single
from ..engine.episodes import LEARNER
from ..engine.policy import address_of
from ..engine.state import CARD_KINDS, NOBODY, Array
from ..game_state.view import IllegalMove, View
from ..games.game import Game
from ..observations import history
from ..observations.kinds import Observations, kind_named, require_shown
from ..rules import Rules
from ..rules.cards import CALL
from ..rules.notation import parse_cards
from ..utils import seeds
from ..utils.checks import flag, one_of, quoted, whole_number
from . import queries
from .batch import NO_HISTORIES, NO_ROWS, Batch, Entrant, Shown
from .kernel import (
    DEAL,
    DRAWN,
    FORFEIT,
    HISTORIAN,
    IDLE,
    OUTCOME,
    PREPARE,
    RANDOM,
    RESUME,
    historian,
)
from .recycling import new_arrays

KEYWORDS = ("reward", "skip_forced", "illegal", "call", "observation", "target", "copy", "threads")
_FORFEITS_TO_WARN = 50
_ALL, _BYTE, _INT = slice(None), np.dtype(np.uint8), np.dtype(np.int64)
_HOW_TO_MASK = (
    "nearly every episode is being forfeited by an illegal action, so nothing can be learnt. "
    'Choose among the actions in info["action_mask"] (as sb3-contrib\'s evaluate_policy does), '
    'use wildsuit.sb3_policy, or pass illegal="random"'
)


class Step(NamedTuple):
    """A row for each table. `outcomes` is the batch's own array, which the next call overwrites."""

    observations: Observations
    masks: Array
    outcomes: Array


class LearnerBatch(Batch):
    """The learner has every seat, until `set_opponents`. docs/environments.md has the keywords."""

    def __init__(
        self,
        rules: Sequence[Rules],
        size: int,
        *,
        observation: str = "summary",
        reward: str = "points",
        seat: int | None = None,
        skip_forced: bool = False,
        illegal: str = "forfeit",
        call: str = "auto",
        target: int | None = None,
        copy: bool = True,
        threads: int | None = None,
    ) -> None:
        super().__init__(rules, size, target, threads)
        self.rules, self.kind = self.mix[0], kind_named(observation)
        for each in self.mix:
            require_shown(each, self.kind, target)
        self.illegal = one_of("illegal value", illegal, ("forfeit", "raise", "random"))
        manual_call = one_of("call value", call, ("auto", "manual")) == "manual"
        moves = [move.name for move in self.rules.deck.moves]
        self.action_names = moves + [f"{move} {CALL}" for move in moves if manual_call]
        shape = self.size, self.kind.width(self.players)
        self._new_rows = new_arrays(shape, self.kind.dtype)
        self._new_masks = new_arrays((self.size, len(self.action_names)), np.int8)
        self._new_histories = new_arrays((self.size, *history.SHAPE), np.uint8)
        self._reused: tuple[Array, Array] | None = None
        if not flag("copy", copy):
            self._reused = np.zeros(shape, self.kind.dtype), self._new_masks()

        setup, last_seat = self.setup, self.fewest_players - 1
        setup["seat"] = NOBODY if seat is None else whole_number("seat", seat, 0, last_seat)
        setup["has_learner"], setup["moves"] = True, len(moves)
        setup["illegal"] = RANDOM if self.illegal == "random" else FORFEIT
        setup["for_wins"] = one_of("reward", reward, ("points", "win")) == "win"
        setup["manual_call"], setup["every_seat"] = manual_call, True
        # Where the learner makes the call, every move of its own is a choice.
        must_call = manual_call and any(each.uno_call for each in self.mix)
        self.policies["skips_forced"][LEARNER] = flag("skip_forced", skip_forced) and not must_call
        self.rewards = np.zeros((self.size, self.players))
        if self.kind.has_history:
            self._keep_pasts(self.players)
            self.keep_logs()
        self._link()
        self._link_observer()

        self.every_table = np.arange(self.size)
        self.dealt = False  # Whether every table waits for the learner, or has finished.
        self.busy = self._warned = False
        self.wraps_errors = True  # Or else what an agent raises comes through as it is.
        self.seed(None)

    def set_opponents(self, opponents: Sequence[Entrant], partners: Sequence[Entrant] = ()) -> None:
        """The learner has one seat. Each episode draws an opponent, and a partner if any."""
        lineup: list[Entrant | int] = [LEARNER, *[DRAWN] * (self.players - 1)]
        if partners and not all(rules.teams for rules in self.mix):
            raise ValueError("partner needs teams=True")
        self.exclusively(self.seat_agents, lineup, opponents, partners)
        self.setup["every_seat"] = False
        if self.pasts.shape[1] > 1:
            self._keep_pasts(1)

    def always_copy(self) -> None:
        """Give new arrays at each step, whatever `copy` said."""
        self._reused = None
        self._link_observer()

    def seed(self, seed: int | None, chosen: Array | slice = _ALL) -> None:
        """Start the chosen tables on new streams of games, from their next deal."""
        _seed(self.episodes, seed, chosen)

    def seed_each(self, table_seeds: Sequence[int | None], chosen: Array | slice = _ALL) -> None:
        """Seed each chosen table as a lone environment would be. `None` leaves one as it is."""
        if len(table_seeds) != self.size:
            raise ValueError(f"expected {self.size} seeds, not {len(table_seeds)}")
        for table in self.every_table[chosen].tolist():
            if table_seeds[table] is not None:
                _seed(self.episodes[table : table + 1], table_seeds[table], _ALL)

    def exclusively(self, work: Callable[..., Any], *arguments: Any) -> Any:
        """Do the work, unless another thread or a callback of this one is at the tables."""
        if self.busy:
            self.refuse_second_call()
        self.busy = True
        try:
            return work(*arguments)
        finally:
            self.busy = False

    def refuse_second_call(self) -> NoReturn:
        raise RuntimeError("this environment is in use: one call must end before the next begins")

    def reset(self, options: Any = None, chosen: Array | slice = _ALL) -> Step:
        """Begin an episode at the chosen tables. `options` is for all, or lists each one's."""
        if not isinstance(options, list | tuple):
            starts = [self._checked_start(options)] * self.size
        elif len(options) == self.size:
            starts = [self._checked_start(each) for each in options]
        else:
            raise ValueError(f"expected options for {self.size} tables, not for {len(options)}")
        orders = np.full(self.size, IDLE)
        if starts.count(None) == self.size:
            orders[chosen] = DEAL
        else:
            self.dealt, orders[chosen] = False, PREPARE
            self._call_engine(orders)
            for table in self.every_table[chosen].tolist():
                if (start := starts[table]) is not None:
                    self._start_from(table, start)
            orders[chosen] = RESUME
        step = self.advance(orders)
        if IDLE in orders:  # The engine shows only the tables that it has moved.
            queries.show_learners(self.setups, *self._arrays_of(step))
        return step

    def orders_for(self, actions: Any, finished: Array | None = None) -> Array:
        """A checked copy of the learner's actions. Nothing else may reach the engine.

        A table that has `finished` deals instead.
        """
        self.require_deal()
        count = len(self.action_names)
        if finished is None:
            orders = checked_actions(actions, self.size, count)
        else:
            orders = np.empty(self.size, _INT)
            plain = type(actions) is np.ndarray and actions.dtype is _INT and actions.flags.carray
            if not plain or actions.shape != orders.shape:
                actions = checked_actions(actions, self.size, count)
            if not queries.write_orders(actions, count, finished, orders):
                checked_actions(actions, self.size, count)  # It says what is wrong.
        if self.illegal == "raise":
            masks = self.masks()
            for table in np.flatnonzero((orders != DEAL) & (masks[self.every_table, orders] == 0)):
                self._refuse(int(table), self.action_names[orders[table]], masks[table])
        return orders

    def advance(self, orders: Array) -> Step:
        """Carry out checked actions, or the engine's orders."""
        seen: Observations
        seen, masks = self._reused or (self._new_rows(), self._new_masks())
        if self.kind.has_history:
            seen = {"summary": seen, "history": self._new_histories()}
        step = Step(seen, masks, self.outcomes)
        self._settle(orders, step, _ALL)
        self.warn_of_forfeits()
        return step

    def deal_again(self, finished: Array, step: Step) -> None:
        """Start new episodes at these tables, and put their first observations in the step."""
        self._settle(np.where(finished, DEAL, IDLE), step, finished)

    def warn_of_forfeits(self) -> None:
        if self._forfeits.item() >= _FORFEITS_TO_WARN and not self._warned:
            self._warned = True
            warnings.warn(_HOW_TO_MASK, stacklevel=5)

    def masks(self) -> Array:
        """The learner's legal actions now, in a new array."""
        self.require_deal()
        masks = self._new_masks()
        queries.show_learners(self.setups, NO_ROWS, masks, NO_HISTORIES)
        return masks

    def seats(self) -> Array:
        """The learner's seat at each table."""
        self.require_deal()
        movers = self.episodes["table"]["public"]["to_move"]
        return (movers if self.setup["every_seat"] else self.episodes["seat"]).astype(np.int64)

    def view(self, table: int) -> View:
        """What this table's learner knows."""
        self.require_deal()
        episode = self.episodes[table]
        mover = episode["table"]["public"]["to_move"]
        return self.game(table).view(mover if self.setup["every_seat"] else episode["seat"])

    def state(self, seats: Array | None = None) -> Array:
        """The copies of each card in each hand, in the order of play from the learner's seat."""
        counts = np.zeros((self.size, self.players * CARD_KINDS), np.float32)
        queries.count_hands(self.setups, self.seats() if seats is None else seats, counts)
        return counts

    def _refuse(self, table: int, move: str, mask: Array) -> NoReturn:
        reason = ""
        try:
            self.view(table).read_move(move)
        except IllegalMove as error:
            reason = f"{str(error).partition(' (')[0]}, and "
        legal = ", ".join(self.action_names[each] for each in np.flatnonzero(mask))
        raise IllegalMove(
            f"action {self.action_names.index(move)} ({move}) is illegal"
            + (f" at table {table}" if self.size > 1 else "")
            + f": {reason}the legal moves are {legal}"
        )

    def _settle(self, orders: Array, step: Step, ordered: Array | slice) -> None:
        shown = self._arrays_of(step)
        if self.fewest_players < self.players:  # A smaller table leaves missing opponents at zero.
            shown[0][ordered, self.kind.width(self.fewest_players) * self.kind.dtype.itemsize :] = 0
        try:
            self.run(orders, shown)
        except BaseException as error:
            self.dealt = False  # Some tables are in the middle of other seats' moves.
            if isinstance(error, AgentFailure) and error.__cause__ and not self.wraps_errors:
                raise error.__cause__ from error.__cause__.__cause__
            raise
        self.dealt = True

    def _keep_pasts(self, seats: int) -> None:
        self.pasts = aligned_zeros(self.size * seats, history.PAST).reshape(self.size, seats)
        self._link()

    def _arrays_of(self, step: Step) -> Shown:
        seen, masks, _ = step
        if self.kind.has_history:
            return seen["summary"].view(_BYTE), masks, seen["history"]
        return seen if seen.itemsize == 1 else seen.view(_BYTE), masks, NO_HISTORIES

    def _checked_start(self, options: Any) -> Game | Sequence[str] | None:
        if options is None:
            return None
        if not isinstance(options, Mapping):
            raise ValueError(f"options must be a dictionary, not {quoted(options)}")
        if unknown := [quoted(name) for name in options if name not in ("deck", "game")]:
            message = f"reset ignores the option {', '.join(unknown)}: it takes deck or game"
            warnings.warn(message, stacklevel=5)
        if "deck" in options and "game" in options:
            raise ValueError("reset starts from a deck or from a game, and not from both")
        if "deck" in options:
            if len(self.mix) > 1:
                raise ValueError("a deck does not say which of the rules it is for: give a game")
            if options["deck"] is None:
                raise ValueError("the option deck must list the cards, not None")
            deck = parse_cards(self.rules.deck, options["deck"])
            Game.from_key(self.rules, 0, deck)
            return deck
        if "game" not in options:
            return None
        if not isinstance(game := options["game"], Game):
            raise ValueError(f"the option game must be a wildsuit.Game, not {quoted(game)}")
        if all(game.rules.differences(rules) for rules in self.mix):
            raise ValueError(f"the game differs in {', '.join(game.rules.differences(self.rules))}")
        if game.over:
            raise ValueError("the game is over, so no episode can start there")
        return game

    def _start_from(self, table: int, start: Game | Sequence[str]) -> None:
        episode, target = self.episodes[table], int(self.setup["target"])
        if isinstance(start, Game):
            game = start
            if self.setup["seat"] == NOBODY:
                episode["seat"] = game.to_move
        else:
            game = Game.from_key(self.rules, single.random_at(int(episode["deal_key"]), 0), start)
        episode["book"] = [game.rules.differences(rules) for rules in self.mix].index([])
        episode["table"] = game.table.record[0]
        if game.target != target:  # A game of the same match brings its tally.
            score = episode["table"]["public"]["score"]
            score["target"], score["tally"], score["scoreless"] = target, 0, 0
        self.known[table, : len(game.table.known)] = game.table.known
        events = game.table.events
        if self.events.shape[1]:
            self.make_room(len(events))
            self.events[table, : len(events)] = events
        else:
            episode["table"]["log"]["size"] = -1
        if self.setup["every_seat"] and self.policies["skips_forced"][LEARNER]:
            episode["asks_forced"] = _has_no_choice(game)  # Or it would end unseen.
        if game.origin:
            self.origins[table] = int(episode["deal_key"]), game.origin
        queries.reseat(self.setups, table)

    def require_deal(self) -> None:
        if not self.dealt:
            raise ResetNeeded("no episode is in play: call reset() first")

    def __getstate__(self) -> dict[str, Any]:
        return self.exclusively(vars, self)  # In mid-call, other seats' moves are under way.

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state | {"kind": kind_named(state["kind"].name)})
        self._link_observer()

    def _link_observer(self) -> None:
        updater = self._reused and len(self.mix) == 1 and self.kind.updater
        self.setup["observer"] = address_of(updater or self.kind.observer)
        if self.kind.has_history:
            self.setup["historian"] = c_function(historian, HISTORIAN).address

    def _link(self) -> None:
        super()._link()
        # These are read often, and a field is slow to find.
        self._forfeits = self.setups["forfeits"]
        self.latest = {name: self.outcomes[name] for name in OUTCOME.names or ()}


def checked_time_limit(steps: object) -> int | None:
    """`max_episode_steps` as `gymnasium.make` reads it, where -1 is no limit."""
    return None if steps in (None, -1) else whole_number("max_episode_steps", steps, 1)


def _seed(episodes: Array, seed: int | None, chosen: Array | slice) -> None:
    for stream, purpose in ("deal_stream", "deals"), ("agent_stream", "agents"):
        episodes[stream][chosen] = seeds.keys(seed, f"environment {purpose}", len(episodes))[chosen]
    episodes["number"][chosen] = 0


def _has_no_choice(game: Game) -> bool:
    ahead = game.copy()
    while len(actions := ahead.view(ahead.to_move or 0).legal_actions()) == 1:
        ahead.play(actions[0])
    return ahead.over
