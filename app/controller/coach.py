"""What the coach says: hints, reviews and what can be known. It never looks at a hidden card."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from wildsuit.envs.engine.state import Array
from wildsuit.envs.game_state.view import View
from wildsuit.envs.games.game import Game
from wildsuit.envs.narration.events import events_of
from wildsuit.envs.narration.knowledge import most_held, of_suit, shown_by, unseen_cards
from wildsuit.envs.narration.sentences import (
    card_of,
    cards_phrase,
    in_force,
    known_cards,
    move_in_words,
    move_phrase,
)
from wildsuit.envs.narration.words import Phrase, counted, joined, mid_sentence
from wildsuit.envs.rules.cards import CATCH, Deck

# The first hand does not wait for the search, so it is imported where it is used.
if TYPE_CHECKING:
    from wildsuit.agents.search.advice import Advice
    from wildsuit.agents.search.review import Moment, Rated, Review

_COLUMNS = {"Win chance": 13, "Win match": 9, "Game": 6, "Points": 8}


def hint(view: View, names: Sequence[str] | None = None) -> list[list["Advice"]]:
    """The legal moves in rows, best first for the match if there is one. It takes a moment."""
    from wildsuit.agents.search.advice import advise, rows

    return rows(advise(view, names=names, for_match=True))


def figures(advice: "Advice") -> dict[str, str]:
    """A row's figures under their headings. The first ranks it, and no margin rounds to zero."""
    if advice.match_chance is None:
        sure = "proved" if advice.proved else f"±{max(advice.win_margin, 0.001):.1%}"
        return {"Win chance": f"{advice.win_chance:.1%} {sure}", "Points": f"{advice.points:+.1f}"}
    game = advice.win_chance if advice.proved else min(max(advice.win_chance, 0.01), 0.99)
    match = f"~{advice.match_chance:.1%}"  # It rests on a formula, whose error has no margin.
    return {"Win match": match, "Game": f"{game:.0%}", "Points": f"{advice.points:+.1f}"}


def row_in_words(deck: Deck, row: Sequence["Advice"], names: Sequence[str]) -> Phrase:
    """Equivalent moves as one: two wilds for one suit, or a last card for any."""
    moves = [each.move for each in row if not each.close_to]
    *others, last = dict.fromkeys(map(card_of, moves))
    if len(moves) > 1 and not others:
        return [deck.card(last)]
    alike: list[Phrase] = [[deck.card(card)] for card in others]
    words = joined([*alike, move_in_words(deck, moves[-1], names)], " or ")
    return words + _close_suits(deck, row)


def row_as_typed(deck: Deck, row: Sequence["Advice"]) -> Phrase:
    moves = (move_phrase(deck, each.move) for each in row if not each.close_to)
    return joined(moves, " or ") + _close_suits(deck, row)


def _close_suits(deck: Deck, row: Sequence["Advice"]) -> Phrase:
    named = dict.fromkeys(each.move.split()[0].partition(":")[2] for each in row if each.close_to)
    suits = ", ".join(deck.suit_names[suit] for suit in named)
    return [f" (or {f'any {deck.suit_word}' if len(named) == 3 else suits})"] if named else []


def hint_lines(view: View, names: Sequence[str]) -> Iterator[Phrase]:
    """A line for each row, spelt as it is typed, and one for its reason."""
    rows = hint(view, names)
    aim = "winning the match (roughly) and this game" if view.target else "winning"
    yield [f"The expert's chance of {aim} with each move, best first:"]
    yield ["".join(f"{heading:>{_COLUMNS[heading]}}" for heading in figures(rows[0][0]))]
    for row in rows:
        cells = (f"{cell:>{_COLUMNS[heading]}}" for heading, cell in figures(row[0]).items())
        yield ["".join(cells) + "  ", *row_as_typed(view.rules.deck, row)]
        yield [f"    {row[0].reason}"]


def unseen_lines(view: View, names: Sequence[str]) -> list[Phrase]:
    """The cards that this seat has not seen, and what it can tell of each other hand."""
    from wildsuit.agents.beliefs.beliefs import sample_hands

    deck = view.rules.deck
    unseen = [deck.card(card) for card in unseen_cards(view)]
    kinds = {suit: deck.suit_names[suit] for suit in deck.suits_in_play} | {None: "wilds"}
    lines: list[Phrase] = [[f"{counted(len(unseen), 'card')} that you have not seen:"]]
    for suit, kind in kinds.items():
        cards = [card for card in unseen if of_suit(card, suit)]
        listing = " ".join(card.rank if suit else card.name for card in cards)
        lines.append([f"  {kind} ({len(cards)}): {listing or 'none'}"])
    hands = sample_hands(view)
    for seat in (seat for seat in range(view.players) if seat != view.seat):
        size, facts = view.hand_sizes[seat], ", ".join(shown_by(view, seat)) or "nothing proved"
        chances = (
            f"{kind} {_chance_of(view, hands[:, seat], seat, suit)}" for suit, kind in kinds.items()
        )
        lines += [[], [f"{names[seat]}, with {counted(size, 'card')}: {facts}."]]
        lines.append([f"  Chance of holding {', '.join(chances)}."])
    return lines + known_cards(view, names)


def _chance_of(view: View, hands: Array, seat: int, suit: str | None) -> str:
    """That the seat holds the suit, or a wild. Sampled hands alone never make it 0% or 100%."""
    deck = view.rules.deck
    if not most_held(view, seat, suit):
        return "0%"
    if any(of_suit(deck.card(card), suit) for card in view.known_cards[seat]):
        return "100%"
    columns = [number for number, card in enumerate(deck.cards) if of_suit(card, suit)]
    return f"{min(max(hands[:, columns].any(axis=1).mean(), 0.01), 0.99):.0%}"


def why_lines(game: Game, bots: Iterable[int], names: Sequence[str]) -> list[Phrase]:
    """The coach's account of each bot's choice that mattered most. It shows the bot's hand."""
    from wildsuit.agents.search.review import judge, moves_of

    def at_stake(moment: "Moment") -> tuple[bool, float]:
        other = moment.better or moment.runner_up or moment.played
        # A card is nearly always far ahead of no card, and nobody wonders why.
        is_plain = not moment.better and other.move in ("draw", "pass")
        is_plain &= card_of(moment.played.move) in moment.view.hand
        return not is_plain, abs(other.win_chance - moment.played.win_chance)

    parts: list[list[Phrase]] = []
    for seat in bots:
        choices = [
            judge(view, move, names)
            for view, move in moves_of(game, seat)
            if len(view.legal_moves()) > 1 and view.hand != [card_of(move)]  # Not going out.
        ]
        if choices:
            parts.append(moment_lines(max(choices, key=at_stake), names))
        else:
            parts.append([[f"{names[seat]} never had a choice."]])
    return joined(parts, []) or [["No bot played in this game."]]


def verdict(review: "Review") -> str:
    choices = counted(review.choices, "choice")
    if not review.choices:
        return "Every move was forced, so there is nothing to judge."
    if not review.mistakes:
        return f"Well played: the expert found no clear mistake in {choices}."
    return f"The expert would change {len(review.mistakes)} of {choices}."


def luck_and_skill(review: "Review") -> str:
    sums = f"luck {review.luck:+.1%}, skill {review.skill:+.1%}"
    return f"Win chance from {review.start:.0%} to {review.end:.0%}: {sums}."


def review_lines(game: Game, review: "Review", names: Sequence[str]) -> list[Phrase]:
    """One seat's dearest mistakes, then the others, and one line for all the slight ones."""
    lines: list[Phrase] = [[f"{names[review.seat]}: {verdict(review)}"], [luck_and_skill(review)]]
    for heading, group in ("The dearest:", review.dearest), ("The others:", review.lesser):
        for mistake in group:
            lines += [[], [heading]] if mistake is group[0] else [[]]
            lines += moment_lines(mistake, names)
    if review.slight:
        briefly = ([f"move {each.number}, ", *instead(each, names)] for each in review.slight)
        lines += [[], [f"{slight_in_words(review)}: ", *joined(briefly, "; "), "."]]
    slips = list(slip_lines(game, review.seat, names))
    return lines + ([[], *slips] if slips else [])


def slight_in_words(review: "Review") -> str:
    from wildsuit.agents.search.review import SLIGHT_COST

    return f"{counted(len(review.slight), 'slight mistake')}, under {SLIGHT_COST:.0%} of a win"


def instead(mistake: "Moment", names: Sequence[str]) -> Phrase:
    """The better move, and the one that was played."""
    moves, deck = (mistake.better or mistake.played, mistake.played), mistake.view.rules.deck
    return joined((move_in_words(deck, each.move, names) for each in moves), ", not ")


def slip_lines(game: Game, seat: int, names: Sequence[str]) -> Iterator[Phrase]:
    """The cards that the seat took for getting the call wrong."""
    for number, event in enumerate(events_of(game), 1):
        turn = event.turn
        if seat in (turn.victims if turn.move == CATCH else [turn.seat] * (turn.fined > 0)):
            cards = turn.fined or sum(owner == seat for owner, _ in turn.taken)
            name, cost = mid_sentence(names[seat]), counted(cards, "card")
            yield [f"Move {number}: a slip with the call cost {name} {cost}."]


def moment_lines(moment: "Moment", names: Sequence[str]) -> list[Phrase]:
    """The position, the move that was played, and the best of the others."""
    view, deck = moment.view, moment.view.rules.deck

    def rated(label: str, move: "Rated", remark: str = "") -> list[Phrase]:
        chance = f", {move.win_chance:.1%} to win{' (proved)' * move.proved}{remark}"
        words = move_in_words(deck, move.move, names)
        return [[f"  {label}: ", *words, chance], [f"    {move.reason}"]]

    position: Phrase = [
        f"Move {moment.number}, on ",
        deck.card(view.top),
        f" with {in_force(view)} in force. {names[view.seat]} held ",
        *cards_phrase(deck, view.hand),
    ]
    if not moment.better:
        played = rated("Played", moment.played, ". No move was clearly better.")
        return [
            position,
            *played,
            *(rated("Next best", moment.runner_up) if moment.runner_up else []),
        ]
    grade = f". {grade_of(moment)}"
    return [position, *rated("Played", moment.played, grade), *rated("Better", moment.better)]


def grade_of(mistake: "Moment") -> str:
    return f"{(mistake.grade or '').capitalize()}, {-mistake.cost:+.1%}"
