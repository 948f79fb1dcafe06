"""`Rules`: a game and its house rules, checked once and frozen."""

import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from ..checks import at, flag, one_of, properly_named, quoted, whole_number
from .cards import UNO, Card, Deck
from .notation import parse_card_or_rank
from .presets import DECKS, PRESETS, RULE_NAMES, preset

MAX_MOVES = 1_000_000
MAX_PENALTY = 20

_RANGES = {
    "players": (2, 10),
    "hand_size": (1, 215),
    "decks": (1, 2),
    "draw_limit": (0, 1000),
    "max_moves": (1, MAX_MOVES),
}
_CHOICES = {
    "play_drawn": ("never", "may", "must", "any"),
    "draw4": ("any", "no-suit", "challenge"),
}


@dataclass(frozen=True)
class Rules:
    """The rules in force. `make_rules` builds them from a preset; docs/rules.md explains each."""

    game: str
    players: int
    hand_size: int
    decks: int
    draw_freely: bool
    draw_limit: int
    play_drawn: str
    reshuffle: bool
    penalty_skips: bool
    stacking: bool
    draw4: str
    uno_call: bool
    skip_names_suit: bool
    effects: tuple[tuple[str, str], ...]
    max_moves: int

    def __post_init__(self) -> None:
        # The engine trusts every `Rules`, so the checks are where `dataclasses.replace` meets them.
        object.__setattr__(self, "game", one_of("game", self.game, PRESETS))
        for name in RULE_NAMES:
            object.__setattr__(self, name, checked_rule(name, getattr(self, name), self.deck))
        _refuse_unclear(self)

    @property
    def deck(self) -> Deck:
        return DECKS[self.game]

    @property
    def deck_value(self) -> int:
        """What all the cards are worth together, which is more than any game can cost."""
        return sum(card.value * card.copies for card in self.deck.cards) * self.decks

    def effect_of(self, card: Card) -> str | None:
        """`skip`, `reverse`, `again` or `drawN`. An entry for the card beats one for its rank."""
        effects = dict(self.effects)
        effect = effects.get(card.name, effects.get(card.rank, "none"))
        return None if effect == "none" else effect

    def names_suit(self, card: Card) -> bool:
        return card.wild or (self.skip_names_suit and card.rank == "skip")

    def all_cards(self) -> list[str]:
        return [card.name for card in self.deck.cards for _ in range(card.copies * self.decks)]

    def as_dict(self) -> dict[str, Any]:
        """Plain data, from which `make_rules(**data)` gives these rules again."""
        return vars(self) | {"effects": dict(self.effects)}

    def differences(self, other: "Rules") -> list[str]:
        """The house rules in which the other's values differ."""
        return [name for name in RULE_NAMES if getattr(self, name) != getattr(other, name)]

    def changes(self) -> list[str]:
        """The house rules that differ from the game's own at a table of this size."""
        values, usual = self.as_dict(), preset(self.game, self.players)
        return [name for name in RULE_NAMES if values[name] != usual[name]]


def make_rules(game: str | Rules = "crazy-eights", **house_rules: Any) -> Rules:
    """The rules of a preset, or other `Rules`, with these house rules changed."""
    if isinstance(game, Rules):
        return make_rules(**game.as_dict() | named_rules(house_rules)) if house_rules else game
    game = one_of("game", game, PRESETS)
    changes = named_rules(house_rules)
    players = checked_rule("players", changes.get("players", 2), DECKS[game])
    return Rules(game, **preset(game, players) | changes)


def rules_from_dict(data: object) -> Rules:
    """The rules in a stored `Rules.as_dict()`."""
    if not isinstance(data, dict) or not isinstance(data.get("game"), str):
        raise ValueError(f"rules must be a table that names the game, not {quoted(data)}")
    return make_rules(**data)


def named_rules(house_rules: Mapping[str, Any]) -> dict[str, Any]:
    """The same values under the rules' proper names."""
    return properly_named("rule", house_rules, RULE_NAMES)


def split_keywords(
    keywords: Mapping[str, Any], own: Collection[str]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """A function's own keywords, and the house rules. A typo gets a hint from among both."""
    for typed in keywords:
        if (name := one_of("keyword", typed, (*own, *RULE_NAMES))) in own and name != typed:
            raise ValueError(f"unknown keyword {quoted(typed)}: did you mean {name!r}?")
    options = {name: value for name, value in keywords.items() if name in own}
    return options, {name: value for name, value in keywords.items() if name not in own}


def checked_rule(name: str, value: Any, deck: Deck) -> Any:
    """One rule's value as `Rules` holds it, whatever the other rules are."""
    if name in _RANGES:
        return whole_number(name, value, *_RANGES[name])
    if name in _CHOICES:
        return one_of(f"{name} value", value, _CHOICES[name])
    return _checked_effects(value, deck) if name == "effects" else flag(name, value)


def _checked_effects(table: object, deck: Deck) -> tuple[tuple[str, str], ...]:
    if isinstance(table, tuple):  # As `Rules` holds it.
        with suppress(TypeError, ValueError):
            table = dict(table)
    if not isinstance(table, Mapping):
        raise ValueError(f'effects must be a table such as {{Q = "skip"}}, not {quoted(table)}')
    effects = {}
    for typed, effect in table.items():
        with at("effects"):
            target = parse_card_or_rank(deck, str(typed))
        if target in effects:
            raise ValueError(f"effects: {target} is given twice")
        effects[target] = _checked_effect(target, effect)
    return tuple(sorted(effects.items()))


def _checked_effect(target: str, effect: object) -> str:
    typed = effect.strip().casefold() if isinstance(effect, str) else ""
    if typed in ("skip", "reverse", "again", "none"):
        return typed
    penalty = re.fullmatch(r"(?:draw[-_ ]?|\+)([0-9]{1,2})", typed)
    if penalty and 1 <= int(penalty[1]) <= MAX_PENALTY:
        return f"draw{int(penalty[1])}"
    raise ValueError(
        f"effects: unknown effect {quoted(effect)} for {target}: "
        f"choose from skip, reverse, again, none, and draw1 to draw{MAX_PENALTY}"
    )


def _refuse_unclear(rules: Rules) -> None:
    starters = sum(card.copies for card in rules.deck.cards if card.starts) * rules.decks
    if rules.players * rules.hand_size >= starters:
        raise ValueError(
            f"players={rules.players} with hand_size={rules.hand_size} could leave no start card: "
            f"deal at most {starters - 1} cards" + (", or use decks=2" if rules.decks == 1 else "")
        )
    if rules.play_drawn == "never" and rules.draw_limit != 1:
        raise ValueError(
            f"play_drawn=never ends the turn at one card, so it cannot go with "
            f"draw_limit={rules.draw_limit}: set play_drawn to may, must or any"
        )
    if rules.deck is not UNO and rules.draw4 != "any":
        raise ValueError(f"draw4={rules.draw4} needs draw 4 cards, and {rules.game} has none")
    if rules.deck is not UNO and rules.skip_names_suit:
        raise ValueError(f"skip_names_suit needs UNO's skip cards, and {rules.game} has none")
    if rules.draw4 == "challenge" and rules.stacking:
        raise ValueError(
            "draw4=challenge cannot go with stacking: it is unclear who pays a challenged sum"
        )
    if rules.draw4 == "challenge" and rules.effect_of(UNO.card("draw4")) != "draw4":
        raise ValueError('draw4=challenge needs effects to keep draw4 = "draw4"')
