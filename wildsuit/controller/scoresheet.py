"""The end of a game and of a match, in words."""

from collections.abc import Sequence

from wildsuit.envs.game import Game
from wildsuit.envs.rules.cards import Card

from .sitting import Sitting
from .words import Phrase, counted, joined, listed, mid_sentence

_ENDINGS = {
    "blocked": "Nobody could move, so the lowest hand decides.",
    "out-of-moves": "The game reached its limit of moves, so the lowest hand decides.",
}


def headline(game: Game, names: Sequence[str]) -> str:
    """Who won the game, and how much."""
    if game.winner is None:
        return "Nobody won: the lowest hands are tied."
    return f"{names[game.winner]} won {counted(game.points[game.winner], 'point')}."


def ending(game: Game, names: Sequence[str]) -> str:
    """How the game came to its end."""
    return _ENDINGS.get(game.phase) or f"{names[game.winner or 0]} went out."


def cards_left(game: Game, seat: int) -> list[Card]:
    """The cards that the seat is scored on."""
    return [game.rules.deck.card(card) for card in game.hand(seat)]


def hands_added_up(game: Game, names: Sequence[str]) -> list[Phrase]:
    """How the game ended, and then each hand that is left, card by card."""
    lines: list[Phrase] = [[ending(game, names)]]
    for seat, points in enumerate(game.points):
        if not (cards := cards_left(game, seat)):
            continue
        total = sum(card.value for card in cards)
        terms: list[Phrase] = [[card, f" ({card.value})"] for card in cards]
        pays = f", paying {-points}" if game.winner not in (None, seat) and -points != total else ""
        lines.append([f"{names[seat]}: ", *joined(terms, " + "), f" = {total}{pays}"])
    return lines


def tally_line(sitting: Sitting) -> str:
    """What each player has won so far."""
    scores = zip(sitting.lineup.names, sitting.tally, strict=True)
    goal = f" (first to {sitting.lineup.target:,})" if sitting.lineup.target else ""
    games = counted(len(sitting.outcomes), "game")
    return f"Tally after {games}{goal}. " + ", ".join(f"{name}: {won:,}" for name, won in scores)


def verdict(sitting: Sitting) -> str:
    """Who has won overall."""
    leaders = [mid_sentence(sitting.lineup.names[seat]) for seat in sitting.leaders]
    points = counted(max(sitting.tally), "point")
    if len(leaders) > 1:
        return f"No overall winner: {listed(leaders)} are tied on {points}."
    if sitting.lineup.target and not sitting.decided:
        return f"In the lead: {leaders[0]}, with {points}."
    return f"Overall winner: {leaders[0]}, with {points}."
