"""The rules that a `summary` observation shows, read back from its columns."""

import functools
from typing import Any

import numpy as np

from wildsuit.envs.engine.state import CARD_KINDS, RANKS, Effect
from wildsuit.envs.observations.kinds import observation_slices
from wildsuit.envs.rules import RULES, Rules, make_rules
from wildsuit.envs.rules.cards import FRENCH, JOKER
from wildsuit.envs.rules.presets import whole_deck

_SLICES = {
    name.removeprefix("rules."): columns
    for name, columns in observation_slices(2, "compact").items()
    if name.startswith("rules.") and "target" not in name
}
COLUMNS = slice(_SLICES["copies"].start, _SLICES["draw_limit"].stop)


@functools.lru_cache(maxsize=4096)
def observed_rules(game: str, columns: bytes) -> Rules:
    """Rules that play as those in these compact `COLUMNS`, but for their limit on moves.

    `game` says only which deck it is.
    """
    row = np.frombuffer(bytes(COLUMNS.start) + columns, np.uint8)
    part = {name: row[place].tolist() for name, place in _SLICES.items()}
    deck, rules = whole_deck(game), dict[str, Any]()
    for name in part.keys() & RULES.keys() - {"values", "effects", "suits"}:
        # A choice between two takes one column, and one among more is one-hot.
        number = part[name].index(1) if len(part[name]) > 1 else part[name][0]
        choices = getattr(RULES[name].kind, "choices", None)
        rules[name] = choices[number] if choices else number

    cards = {n: deck.cards[n] for n in range(min(CARD_KINDS, len(deck.cards))) if part["copies"][n]}
    suited = [(number, card) for number, card in cards.items() if card.suit]
    rules["decks"] = part["copies"][suited[0][0]] // suited[0][1].copies
    rules["ranks"] = list({card.rank for card in cards.values()} - {JOKER})
    rules["suits"] = list({card.suit for _, card in suited})
    rules["values"] = {card.name: part["values"][number] for number, card in cards.items()}
    rules["effects"] = {card.name: _effect(part["effects"][n]) for n, card in cards.items()}
    if deck is FRENCH:
        wild = [
            rank for rank, lit in zip(deck.ranks[:RANKS], part["wild_ranks"], strict=False) if lit
        ]
        rules["wild"] = wild[0] if wild else "none"
        rules["jokers"] = part["copies"][deck.card_number[JOKER]] // rules["decks"]
    return make_rules(game, **rules)


def _effect(code: int) -> str:
    return (
        Effect(code).name.lower() if code < Effect.PENALTY else f"draw{code - Effect.PENALTY + 1}"
    )
