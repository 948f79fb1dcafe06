"""Hints and reviews. Each is judged on one seat's view, so never on hidden cards."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from wildsuit.envs.files.record import Record
from wildsuit.envs.game import Game
from wildsuit.envs.history import Turn
from wildsuit.envs.rules.cards import CATCH
from wildsuit.envs.view import View

from .events import events_of
from .narration import cards_phrase, in_force, move_in_words, move_phrase
from .words import Phrase, counted, mid_sentence

if TYPE_CHECKING:
    from wildsuit.agents.search.advice import Advice

MISTAKES_SHOWN = 3
LEAST_LOSS = 0.005  # Of the chance to win. Anything smaller is not worth a player's thought.


@dataclass(frozen=True)
class Decision:
    """A move, and all that its player could see when making it."""

    view: View
    turn: Turn


@dataclass(frozen=True)
class Mistake:
    """A decision, with the expert's verdict on the move made and on the best one."""

    decision: Decision
    played: "Advice"
    best: "Advice"


def hint(view: View) -> list["Advice"]:
    """The legal moves, best first. It takes a moment."""
    from wildsuit.agents.search.advice import advise  # The first hand does not wait for the search.

    return advise(view)


def hint_lines(view: View, advice: Sequence["Advice"]) -> list[Phrase]:
    """A line for each move, spelt as it is typed."""
    return [
        [
            f"{each.win_chance:6.1%} ±{each.win_margin:.1%}  {each.points:+6.1f} points  ",
            *move_phrase(view.rules.deck, each.move),
        ]
        for each in advice
    ]


def decisions(game: Game, seats: Collection[int]) -> list[Decision]:
    """The moves of these seats at which there was a choice."""
    made = (
        Decision(position.view(turn.seat), turn)
        for turn, position in zip(game.history, Record(game).replay(), strict=False)
        if turn.seat in seats
    )
    return [decision for decision in made if len(decision.view.legal_moves()) > 1]


def judge(decision: Decision) -> Mistake | None:
    """The mistake, if the move lost more than the search's own error can explain."""
    advice = hint(decision.view)
    move = decision.view.with_call(decision.turn.move)
    played = next(each for each in advice if each.move == move)
    clear = played.loss > max(played.loss_margin, LEAST_LOSS)
    return Mistake(decision, played, advice[0]) if clear else None


def review_lines(
    game: Game, seats: Collection[int], verdicts: Sequence[Mistake | None], names: Sequence[str]
) -> list[Phrase]:
    """The costliest mistakes among the verdicts, and any slips with the call."""
    mistakes = sorted(filter(None, verdicts), key=lambda mistake: -mistake.played.loss)
    choices = counted(len(verdicts), "choice")
    if not verdicts:
        summary = "Every move was forced, so there is nothing to judge."
    elif not mistakes:
        summary = f"Well played: the expert found no clear mistake in {choices}."
    else:
        summary = f"The expert would change {len(mistakes)} of {choices}. What cost most:"
    lines: list[Phrase] = [[summary]]
    for mistake in mistakes[:MISTAKES_SHOWN]:
        lines += [[], *_mistake_lines(mistake, names)]
    for number, event in enumerate(events_of(game), 1):
        turn = event.turn
        slipped = turn.victims if turn.move == CATCH else [turn.seat] * (turn.fined > 0)
        for seat in (seat for seat in slipped if seat in seats):
            cards = turn.fined or sum(owner == seat for owner, _ in turn.taken)
            name, cost = mid_sentence(names[seat]), counted(cards, "card")
            lines += [[], [f"Move {number}: a slip with the call cost {name} {cost}."]]
    return lines


def _mistake_lines(mistake: Mistake, names: Sequence[str]) -> Iterable[Phrase]:
    view, played, best = mistake.decision.view, mistake.played, mistake.best
    deck = view.rules.deck
    yield [
        f"Move {view.move_count + 1}, on ",
        deck.card(view.top),
        f" with {in_force(view)} in force. {names[view.seat]} held ",
        *cards_phrase(deck, view.hand),
    ]
    yield [
        "  Played: ",
        *move_in_words(deck, played.move, names),
        f", {played.win_chance:.1%} to win",
    ]
    yield ["  Better: ", *move_in_words(deck, best.move, names), f", {best.win_chance:.1%} to win"]
