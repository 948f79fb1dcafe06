"""The end of a game and of a match, in words."""

from collections.abc import Sequence

from wildsuit.envs.games.game import Game
from wildsuit.envs.games.match import Match
from wildsuit.envs.narration.players import ending
from wildsuit.envs.narration.sentences import cards_phrase
from wildsuit.envs.narration.words import Phrase, counted, joined, listed
from wildsuit.envs.rules.cards import Card

from .lineup import side_name
from .seated_match import SeatedMatch


def cards_left(game: Game, seat: int) -> list[Card]:
    """The cards that the seat holds."""
    return [game.rules.deck.card(card) for card in game.hand(seat)]


def is_winners_partner(game: Game, seat: int) -> bool:
    return seat in game.winners and seat != game.winner


def side_tallies(match: Match) -> list[int]:
    """For each seat, what it and any partner have won."""
    tally = match.tally
    return [sum(tally[each] for each in match.rules.side_of(seat)) for seat in range(len(tally))]


def hands_added_up(game: Game, names: Sequence[str]) -> list[Phrase]:
    """How the game ended, and then each hand that is left, card by card."""
    lines: list[Phrase] = [[ending(game, names)]]
    for seat, points in enumerate(game.points):
        if not (cards := cards_left(game, seat)):
            continue
        if is_winners_partner(game, seat):
            held = cards_phrase(game.rules.deck, game.hand(seat))
            lines.append([f"{names[seat]}: ", *held, ", not counted for the winner's partner"])
            continue
        total = sum(card.value for card in cards)
        terms: list[Phrase] = [[card, f" ({card.value})"] for card in cards]
        pays = f", paying {-points}" if game.winner not in (None, seat) and -points != total else ""
        lines.append([f"{names[seat]}: ", *joined(terms, " + "), f" = {total}{pays}"])
    return lines


def tally_line(seated_match: SeatedMatch) -> str:
    """What each player or team has won so far."""
    match, names = seated_match.match, seated_match.lineup.names
    scores = (
        f"{' and '.join(names[each] for each in match.rules.side_of(seat))}: {won:,}"
        for seat, won in enumerate(side_tallies(match)[: match.rules.sides])
    )
    goal = f" (first to {match.target:,})" if match.target else ""
    return f"Tally after {counted(len(match.outcomes), 'game')}{goal}. {', '.join(scores)}"


def verdict(seated_match: SeatedMatch) -> str:
    """Who has won overall, or leads."""
    match, rules = seated_match.match, seated_match.match.rules
    tallies = side_tallies(match)[: rules.sides]
    ahead = (seat for seat, won in enumerate(tallies) if won == max(tallies))
    leaders = [side_name(rules, seated_match.lineup.names, seat) for seat in ahead]
    points, goes_on = counted(max(tallies), "point"), match.target and not match.over
    if len(leaders) > 1:
        tied = "; ".join(leaders) if rules.teams else listed(leaders)
        return f"{'No leader' if goes_on else 'No overall winner'}: {tied} are tied on {points}."
    return f"{'In the lead' if goes_on else 'Overall winner'}: {leaders[0]}, with {points}."
