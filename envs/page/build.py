"""The document that holds the page's data, its script and its styles.

Names and notes reach the page only as JSON, and the script shows them only as text. A content
security policy allows this one script and nothing else.
"""

import base64
import hashlib
import html
import json
from collections.abc import Iterable, Sequence
from importlib.resources import files
from typing import Any, NamedTuple

from .data import Reviewed, game_data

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
_FRAME_HEIGHT, _SEAT_HEIGHT = 300, 80  # In pixels.


class Highlight(NamedTuple):
    """A reviewed game and, as plain data with its `kind`, the mistake at which to open it."""

    game: Any
    names: Sequence[str]
    review: Reviewed
    moment: dict[str, Any] | None


def game_page(
    game: Any,
    names: Sequence[str] = (),
    note: str = "",
    reviews: Iterable[Reviewed] = (),
    at_the_end: bool = False,
) -> str:
    """The whole document for a `Game`, which imports this module. Every hand is open."""
    return _document(game_data(game, names, reviews) | {"note": note, "at_the_end": at_the_end})


def highlights_page(highlights: Sequence[Highlight], note: str) -> str:
    """A document with several games, and a list that leads to the mistake in each."""
    first, *others = (game_data(x.game, x.names, [x.review], x.moment) for x in highlights)
    return _document(first | {"note": note, "others": others})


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


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
