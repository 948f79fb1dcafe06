"""A call that a person makes apart from the card that it belongs with."""

from collections.abc import Collection
from itertools import islice

from wildsuit.envs.game_state.history import OFFERS
from wildsuit.envs.game_state.view import View
from wildsuit.envs.games.game import Game
from wildsuit.envs.rules.cards import CALL

IN_TIME = "UNO! The call came in time."
FALSE_CALL = "a false call costs 2 cards"


def may_be_due(view: View) -> bool:
    """Whether any of the legal moves needs the call."""
    return any(view.with_call(move) != move for move in view.legal_moves())


def risks_a_fine(view: View, move: str) -> bool:
    """Whether the move has a call that is not due, under rules that fine it."""
    action, called = view.read_move(move)
    unheard = view.phase in OFFERS and view.rules.deck.moves[action].name == "pass"
    return view.rules.uno_call is True and called and not (view.call_is_due(action) or unheard)


def with_late_call(game: Game, people: Collection[int]) -> Game:
    """The game as if the person who can be caught had called, or `ValueError` to say why not."""
    if not game.rules.uno_call:
        raise ValueError("this game has no call")
    history, fined = game.history, game.rules.uno_call is True
    latest = {turn.seat: n for n, turn in enumerate(history) if not turn.declined}
    own = (place for seat, place in latest.items() if seat in people)
    missed = [place for place in own if history[place].miscalled and not history[place].called]
    if not missed:
        raise ValueError("it goes with your second-to-last card" + f", and {FALSE_CALL}" * fined)
    if history[place := max(missed)].seat not in game.exposed:
        cause = "the call has to come with the card" if fined else "play has gone on"
        raise ValueError(f"it is too late, as {cause}")
    mended = next(islice(game.replay(), place, None))
    for number, turn in enumerate(history[place:]):
        stock = game.reshuffles[len(mended.reshuffles)] if turn.reshuffled else None
        mended.play(turn.text if number else f"{turn.text} {CALL}", new_stock=stock)
    return mended
