"""The page's data, and the document that holds it with its script and styles.

Names and notes reach the page only as JSON, and the script shows them only as text. A content
security policy allows this one script and nothing else.
"""

import base64
import hashlib
import html
import json
from collections.abc import Iterable, Iterator, Sequence
from importlib.resources import files
from typing import Any, NamedTuple, Protocol

from ..narration.events import events_of
from ..narration.sentences import (
    game_title,
    headline,
    move_in_words,
    narrate,
    narrate_deal,
    narrate_gains,
)
from ..narration.words import Phrase
from ..rules.cards import Card, Deck
from ..rules.changes import with_changes

_DOCUMENT = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; img-src data:; style-src {style_hash}; script-src {script_hash}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<link rel="icon" href="data:,">
<style>{style}</style>
</head>
<body>
{body}
<script type="application/json" id="data">{data}</script>
<script>{script}</script>
</body>
</html>
"""
_FRAME_HEIGHT, _SEAT_HEIGHT = 330, 92  # In pixels.


class Reviewed(Protocol):
    """One seat's review. The coach lives above this package, so it hands over plain data."""

    def to_dict(self) -> dict[str, Any]: ...


class Highlight(NamedTuple):
    """A reviewed game and, as plain data with its `kind`, the mistake at which to open it."""

    game: Any
    names: Sequence[str]
    review: Reviewed
    moment: dict[str, Any] | None


def game_page(
    game: Any, names: Sequence[str] = (), note: str = "", reviews: Iterable[Reviewed] = ()
) -> str:
    """The whole document for a `Game`, which imports this module. Every hand is open."""
    return _document(_game_data(game, names, reviews) | {"note": note})


def highlights_page(highlights: Sequence[Highlight], note: str) -> str:
    """A document with several games, and a list that leads to the mistake in each."""
    first, *others = (
        _game_data(game, names, [review])
        | {"highlight": moment and _in_words(game.rules.deck, moment, names)}
        for game, names, review, moment in highlights
    )
    return _document(first | {"note": note, "others": others})


def _game_data(game: Any, names: Sequence[str], reviews: Iterable[Reviewed]) -> dict[str, Any]:
    deck, names = game.rules.deck, names or [f"Seat {seat}" for seat in range(game.players)]
    return {
        "title": with_changes(game.rules, game_title(game.rules.game)),
        "names": names,
        "ending": headline(game, names) if game.over else "Unfinished",
        "cards": [[card.name, card.rank, card.suit] for card in deck.cards],
        "suits": deck.suit_names,
        "steps": list(_steps(game, names)),
        "reviews": [
            data | {"moments": [_in_words(deck, moment, names) for moment in data["moments"]]}
            for data in (review.to_dict() for review in reviews)
        ],
    }


def _document(data: dict[str, Any]) -> str:
    style, script, body = (
        files(__package__).joinpath(f"page.{kind}").read_text("utf-8")
        for kind in ("css", "js", "html")
    )
    return _DOCUMENT.format(
        title=html.escape(data["title"]),
        style=style,
        style_hash=_hash(style),
        script=script,
        script_hash=_hash(script),
        body=body,
        data=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
    )


def in_a_frame(page: str, players: int) -> str:
    """The page as a notebook's output, where it cannot touch the notebook or be restyled by it."""
    height = _FRAME_HEIGHT + _SEAT_HEIGHT * players
    return (
        f'<iframe sandbox="allow-scripts" title="A game" srcdoc="{html.escape(page)}" '
        f'style="width:100%;height:{height}px;border:0"></iframe>'
    )


def _steps(game: Any, names: Sequence[str]) -> Iterator[dict[str, Any]]:
    """The table at the deal and after each move. A declined offer gets no step of its own."""
    deck, everyone = game.rules.deck, range(game.players)
    events = [None, *events_of(game)]
    if game.origin:  # A typed position has no deal to replay from.
        positions: Iterable[tuple[Any, Any]] = [(game, None)]
        events = events[-1:]
    else:
        turns = zip(game.replay(), [*game.history, None], strict=True)
        positions = ((at, turn) for at, turn in turns if not (turn and turn.declined))
    for event, (position, turn) in zip(events, positions, strict=True):
        lines = narrate(event, game.rules, names, ()) if event else narrate_deal(game, names)
        gains = (narrate_gains(event.turn, deck, names, s) if event else () for s in everyone)
        yield {
            "told": [_parts(deck, line) for line in lines],
            "gains": [[_parts(deck, line) for line in each] for each in gains],
            "top": deck.card_number[position.top],
            "suit": position.suit,
            "stock": position.stock_size,
            "direction": position.direction,
            "pending": position.pending_penalty,
            "mover": position.to_move,
            "lays": turn and deck.card_number.get(turn.move.partition(":")[0]),
            "hands": [[deck.card_number[card] for card in position.hand(s)] for s in everyone],
        }


def _in_words(deck: Deck, moment: dict[str, Any], names: Sequence[str]) -> dict[str, Any]:
    for rated in filter(None, (moment["played"], moment["better"])):
        rated["words"] = _parts(deck, move_in_words(deck, rated["move"], names))
    return moment


def _parts(deck: Deck, phrase: Phrase) -> list[str | int]:
    """Text, and cards by their numbers."""
    return [deck.card_number[part.name] if isinstance(part, Card) else part for part in phrase]


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
