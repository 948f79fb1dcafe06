"""A game as a tree, with a chance node for every card that leaves a stock.

The rules stay in the engine. A move is tried on a copy of the table, and the log tells which cards
it took. Chance names those one by one, and the move is played again with them on top of the stock.

Nobody sees the order in which one hand gets several cards at once. So chance names them in
ascending order, with the odds that make each set of cards as likely as in a shuffled stock. A deal
of seven cards is then one history, and not 5,040.
"""

import functools
import itertools
import random
from collections import Counter
from collections.abc import Iterator
from math import comb
from typing import NamedTuple, Self, TypeAlias

from ..engine import single
from ..engine.log import CAUSE, HIDDEN, MISCALLED, Event, move_and_phase, unpacked
from ..engine.state import Array
from ..game_state.engine_table import EngineTable
from ..game_state.view import IllegalMove, View
from ..rules import Rules
from ..utils.checks import quoted
from .game import Game

MAX_HISTORIES = 1_000_000
_PROBES = 100
_MOVE, _TOOK, _STARTED = Event.MOVE.value, Event.TOOK.value, Event.STARTED.value

Cards: TypeAlias = tuple[int, ...]


class Decision:
    """A game between two moves, or at its end. Like every node, it never changes."""

    def __init__(self, game: Game) -> None:
        self.game, self.seat = game, game.to_move
        self.actions = [] if self.seat is None else sorted(self.view.legal_actions())

    @functools.cached_property
    def view(self) -> View:
        """The mover's."""
        return self.game.view(self.seat or 0)

    @functools.cached_property
    def information_state(self) -> str:
        """The mover's."""
        return self.view.information_state()

    def child(self, action: int) -> "Node":
        """The call is made for the action, unless it is `miscalled`."""
        move = action
        if action not in self.actions and self.game.rules.uno_call:
            move -= miscalled(self.game.rules, 0)
        if move not in self.actions:
            raise IllegalMove(f"action {quoted(action)} is not among the legal {self.actions}")
        due = bool(self.game.rules.uno_call) and self.view.call_is_due(move)
        return _tried(_Move(self.game.rules, self, move, due == (move == action)), (), 0)

    def __deepcopy__(self, _memo: object) -> Self:
        return self


class _Move(NamedTuple):
    rules: Rules
    before: Decision | None  # `None` for the deal.
    action: int = 0
    called: bool = False


class Chance(NamedTuple):
    """The deal or a move, waiting for a card. Its actions are the cards' numbers."""

    move: _Move
    order: Cards  # The stock, top first, and after it the next one if the move reshuffles.
    named: int  # How many of those are settled.
    run: range  # The places of the cards that go to one hand at once.
    pool: Cards  # What they are drawn from, sorted.

    @property
    def before(self) -> Decision | None:
        """Where the move was made. There is none during the deal."""
        return self.move.before

    @property
    def odds(self) -> dict[int, float]:
        """Each card that can come next, in order, and its probability."""
        return _odds(self.pool, self.order[self.run.start : self.named], len(self.run))

    @property
    def actions(self) -> list[int]:
        return list(self.odds)

    def child(self, card: int) -> "Node":
        if card not in self.odds:
            raise IllegalMove(f"card {quoted(card)} is not among the possible {self.actions}")
        order, named = list(self.order), self.named
        order.insert(named, order.pop(order.index(card, named)))
        if named + 1 in self.run:
            return Chance(self.move, tuple(order), named + 1, self.run, self.pool)
        return _tried(self.move, tuple(order), named + 1)

    def __deepcopy__(self, _memo: object) -> Self:
        return self


Node: TypeAlias = Decision | Chance


def root(rules: Rules) -> Node:
    """The node before the first card is dealt."""
    deck = tuple(rules.deck.card_number[card] for card in rules.all_cards())
    return _tried(_Move(rules, None), deck, 0)


def miscalled(rules: Rules, action: int) -> int:
    """The action with its call wrong. No node lists it, but real games have such moves."""
    return action + len(rules.deck.moves)


def path_to(game: Game) -> list[int]:
    """The actions that lead from the root to this game, with its leader taken for seat 0."""
    if game.origin:
        raise ValueError("this game began at a typed position, so no deal leads to it")
    if game.table.public["fines_change_hands"] and any(turn.fined for turn in game.history):
        raise ValueError("this game was fined by an older ruling, which the tree does not have")
    actions: list[int] = []
    for kind, payloads in _runs(game.table.events):
        if kind in (_TOOK, _STARTED):
            actions += sorted(payload & HIDDEN for payload in payloads)
        elif kind == _MOVE:
            for payload in payloads:
                action = move_and_phase(payload)[0]
                actions += [miscalled(game.rules, action) if payload >> MISCALLED & 1 else action]
    first, dealt = game.leader * game.rules.hand_size, game.players * game.rules.hand_size
    return actions[first:dealt] + actions[:first] + actions[dealt:]


def require_small(rules: Rules) -> None:
    """Refuse a tree that is too large to walk, by Knuth's estimate from a few random paths."""
    rng, start, total = random.Random(0), root(rules), 0
    for _ in range(_PROBES):
        node, width = start, 1
        while actions := node.actions:
            width *= len(actions)
            total += width
            check_size(rules, total // _PROBES)
            node = node.child(rng.choice(actions))


def check_size(rules: Rules, histories: int) -> None:
    """For a walk to call as it goes, since an estimate can fall short."""
    if histories > MAX_HISTORIES:
        changed = " with these house rules" * bool(rules.changes())
        raise ValueError(
            f"{rules.game}{changed} is too large to solve exactly: it has over "
            f"{MAX_HISTORIES:,} histories. crazy-eights-tiny is made for this"
        )


def _tried(move: _Move, order: Cards, named: int) -> Node:
    """Play the move on a stock in this order, and stop at the first card that is not named."""
    if move.before is None:
        table, start, size = EngineTable.blank(move.rules), 0, len(order)
        _stack(table, order, size)
        single.start(table.book, table.record, table.log, 0, True)
    else:
        table = move.before.game.table.with_room().copy()
        start, size = len(table.events), move.before.game.stock_size
        if order:
            _stack(table, order, size)
        single.play(*table, move.action, move.called)

    taken: list[int] = []
    run, is_start_card = range(0), False
    for kind, payloads in _runs(table.events[start:]):
        if kind in (_TOOK, _STARTED):
            if len(taken) == named:
                run, is_start_card = range(named, named + len(payloads)), kind == _STARTED
            taken += [payload & HIDDEN for payload in payloads]
    if not run:
        return Decision(Game.from_table(move.rules, table))

    order = (*taken, *table.secrets["stock"][: table.public["stock_size"]].tolist()[::-1])
    pool = sorted(order[named:size] or order[named:])
    if is_start_card:
        starters = int(table.book[0]["starters"])
        pool = [card for card in pool if starters >> card & 1]
    return Chance(move, order, named, run, tuple(pool))


def _stack(table: EngineTable, order: Cards, size: int) -> None:
    """The first `size` cards are the stock, and any others script the next reshuffle."""
    secrets = table.secrets
    secrets["stock"][:size] = order[:size][::-1]
    if len(order) > size:
        secrets["stock"][size - len(order) :] = order[size:][::-1]
        secrets["scripted"] = True


def _runs(events: Array) -> Iterator[tuple[int, list[int]]]:
    """The kind and the payloads of each run of events with one kind, seat and cause."""
    parts = map(unpacked, events.tolist())
    for (kind, *_), run in itertools.groupby(parts, lambda e: (e[0], e[1], e[2] >> CAUSE)):
        yield kind, [payload for _, _, payload in run]


@functools.lru_cache(maxsize=4096)
def _odds(pool: Cards, lower: Cards, size: int) -> dict[int, float]:
    """Of the next lowest among `size` cards from the pool, given those below it."""
    copies, to_come = Counter(pool), size - len(lower) - 1
    last, above, ways = lower[-1] if lower else -1, len(pool), {}
    for card, count in copies.items():
        above -= count
        if card >= last:
            # The sets that go on with this card. A higher one closes the count of the last.
            least = lower.count(card) + 1
            closed = 1 if card == last else comb(copies[last], lower.count(last))
            ways[card] = closed * sum(
                comb(count, least + more) * comb(above, to_come - more)
                for more in range(min(to_come, count) + 1)
            )
    total = sum(ways.values())
    return {card: count / total for card, count in ways.items() if count}
