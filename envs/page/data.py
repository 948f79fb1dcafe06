"""A game and its reviews as the plain data that the page's script draws."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Protocol

from ..narration.events import Event, add_turn, events_of
from ..narration.players import ending, shown_names, team_letter
from ..narration.sentences import (
    card_of,
    headline,
    move_in_words,
    narrate,
    narrate_deal,
    narrate_gains,
    title,
)
from ..narration.words import Phrase, listed
from ..rules.cards import Card, Deck
from ..rules.changes import rule_changes
from ..rules.explain import explain_rules

_OFFERED = {"set": "add to the set", "jump-in": "jump in"}


class Reviewed(Protocol):
    """One seat's review. The coach lives above this package, so it hands over plain data."""

    def to_dict(self) -> dict[str, Any]: ...


def game_data(
    game: Any,
    names: Sequence[str],
    reviews: Iterable[Reviewed],
    highlight: dict[str, Any] | None = None,
) -> dict[str, Any]:
    """`highlight` is a moment of the first review."""
    rules, deck, names = game.rules, game.rules.deck, shown_names(names or [""] * game.players)
    steps, judged = list(_steps(game, names)), [review.to_dict() for review in reviews]
    # Offers share the number of the next move, so it takes all three to find a moment's position.
    places = {(x["mover"], x["moves"] + 1, x["phase"]): place for place, x in enumerate(steps)}

    def placed(moment: dict[str, Any], seat: int) -> dict[str, Any]:
        if (key := (seat, moment["number"], moment["phase"])) not in places:
            raise ValueError(f"the review of seat {seat} is of another game")
        for rated in filter(None, (moment["played"], moment["better"])):
            rated["words"] = _parts(deck, move_in_words(deck, rated["move"], names))
        return moment | {"step": places[key]}

    return {
        "title": title(rules),
        "names": names,
        "teams": [team_letter(rules, seat) for seat in range(game.players) if rules.teams],
        "ending": f"{ending(game, names)} {headline(game, names)}" if game.over else "Unfinished",
        "setup": list(_setup(game, names)),
        "rules": [topic for topic in explain_rules(rules) if game.target or topic[0] != "Matches"],
        "cards": [[card.name, card.rank, card.suit, card.value] for card in deck.cards],
        "suits": deck.suit_names,
        "steps": steps,
        "reviews": [x | {"moments": [placed(m, x["seat"]) for m in x["moments"]]} for x in judged],
        "highlight": highlight and placed(highlight, judged[0]["seat"]),
    }


def _setup(game: Any, names: Sequence[str]) -> Iterator[tuple[str, str]]:
    """The teams and the house rules, each with a heading."""
    rules = game.rules
    for side in range(rules.sides if rules.teams else 0):
        yield f"Team {team_letter(rules, side)}", listed(names[s] for s in rules.side_of(side))
    if changes := rule_changes(rules):
        yield "House rules", "; ".join(changes)


def _steps(game: Any, names: Sequence[str]) -> Iterator[dict[str, Any]]:
    """The table before each decision, offers too, and at the end."""
    rules, deck, everyone = game.rules, game.rules.deck, range(game.players)
    # A typed position has no deal to replay from.
    events: list[Event] = events_of(game) if game.origin else []
    positions, turns = ([game], []) if game.origin else (game.replay(), game.history)
    made, declined = None, list[Any]()
    for position, turn in zip(positions, [*turns, None], strict=True):
        if made:
            add_turn(events, made, position.phase)
            declined = [*declined, made] if made.declined else []
        told = narrate(events[-1], rules, names, ()) if events else narrate_deal(game, names)
        secrets: list[tuple[int, Phrase]]
        secrets = [(x.seat, [f"{names[x.seat]} did not {_OFFERED[x.phase]}."]) for x in declined]
        for seat in everyone if events else ():
            secrets += [(seat, line) for line in narrate_gains(events[-1].turn, deck, names, seat)]
        yield {
            "moves": position.move_count,
            "told": [_parts(deck, line) for line in told],
            "secrets": [(seat, _parts(deck, line)) for seat, line in secrets],
            "top": deck.card_number[position.top],
            "suit": position.suit,
            "stock": position.stock_size,
            "direction": position.direction,
            "pending": position.pending_penalty,
            "mover": position.to_move,
            "phase": position.phase,
            "offer": _OFFERED.get(position.phase),
            "declines": bool(turn and turn.declined),
            "lays": turn and deck.card_number.get(card_of(turn.move)),
            "hands": [[deck.card_number[card] for card in position.hand(s)] for s in everyone],
        }
        made = turn


def _parts(deck: Deck, phrase: Phrase) -> list[str | int]:
    """Text, and cards by their numbers."""
    return [deck.card_number[part.name] if isinstance(part, Card) else part for part in phrase]
