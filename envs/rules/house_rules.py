"""`Rules`: a game and its house rules, each declared once, checked once and frozen."""

import functools
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

from ..utils.checks import one_of, properly_named, quoted
from . import value_types
from .cards import FRENCH, JOKER, Card, Deck, cut_deck
from .presets import PRESETS, preset, whole_deck
from .value_types import Number, Switch, ValueType, Words

MAX_MOVES = 1_000_000
_SEVEN_ZERO = {"7": "swap", "0": "rotate"}
_DECK_RULES = ("ranks", "suits", "jokers", "wild", "values")


class Rule(NamedTuple):
    """A house rule's declaration. Keywords, flags, rules files and the menu all go by it."""

    kind: ValueType
    default: Any
    wording: str


def _rule(kind: ValueType, default: Any, wording: str) -> Any:
    return field(default=default, metadata={"rule": Rule(kind, default, wording)})


@dataclass(frozen=True)
class Rules:
    """The rules in force. `make_rules` builds them from a preset; docs/rules.md explains each."""

    game: str
    players: int = _rule(Number(2, 10), 2, "Players")
    hand_size: int = _rule(Number(1, 215), 7, "Cards dealt to each")
    decks: int = _rule(Number(1, 2), 1, "Decks")
    draw_freely: bool = _rule(Switch(), False, "Draw even when able to play")
    draw_limit: int = _rule(Number(0, 1000), 1, "Most draws in a turn (0: no limit)")
    play_drawn: str = _rule(Words(("never", "may", "must", "any")), "never", "Play after a draw")
    reshuffle: bool = _rule(Switch(), False, "Reshuffle an empty stock")
    penalty_skips: bool = _rule(Switch(), False, "A penalty costs the turn")
    stacking: bool | str = _rule(Switch(("any", "higher")), False, "Stack penalties")
    draw4: str = _rule(Words(("any", "no-suit", "challenge")), "any", "When a draw 4 is allowed")
    uno_call: bool | str = _rule(Switch(("caught",)), False, "Call UNO")
    skip_names_suit: bool = _rule(Switch(), False, "A skip names the colour")
    effects: tuple[tuple[str, str], ...] = _rule(value_types.EFFECT_TABLE, (), "Special cards")
    max_moves: int = _rule(Number(1, MAX_MOVES), 2000, "Most moves in a game")
    ranks: str = _rule(value_types.RANKS, None, "Ranks in play")
    suits: str = _rule(value_types.SUITS, None, "Suits in play")
    jokers: int = _rule(Number(0, 4), 0, "Jokers in each deck")
    wild: str = _rule(value_types.WildRank(), None, "The wild rank")
    values: tuple[tuple[str, int], ...] = _rule(value_types.VALUE_TABLE, (), "Changed values")
    start_card: str = _rule(Words(("plain", "acts")), "plain", "The start card")
    last_card: str = _rule(Words(("any", "no-wild", "plain")), "any", "The last card")
    seven_zero: bool = _rule(Switch(), False, "7 swaps hands, 0 passes them on")
    sets: bool = _rule(Switch(), False, "Lay several cards of a rank")
    jump_in: bool = _rule(Switch(), False, "Jump in with the same card")
    teams: bool = _rule(Switch(), False, "Partners sit opposite")
    lead: str = _rule(Words(("first", "rotate", "winner")), "first", "Who leads the next game")
    wild_on_wild: bool = _rule(Switch(), True, "A wild may go on a wild")

    def __post_init__(self) -> None:
        # The engine trusts every `Rules`, so the checks are where `dataclasses.replace` meets them.
        object.__setattr__(self, "game", one_of("game", self.game, PRESETS))
        for name in RULES:
            object.__setattr__(self, name, checked_rule(name, getattr(self, name), self.game))
        _refuse_missing_cards(self)
        _refuse_unclear(self)

    @property
    def deck(self) -> Deck:
        whole = whole_deck(self.game)
        return cut_deck(whole, self.ranks, self.suits, self.jokers, self.wild, self.values)

    @property
    def deck_value(self) -> int:
        """What all the cards are worth together, which is more than any game can cost."""
        return sum(card.value * card.copies for card in self.deck.cards) * self.decks

    @property
    def sides(self) -> int:
        """How many players or teams compete. An even share of wins is one in so many."""
        return self.players // 2 if self.teams else self.players

    def side_of(self, seat: int) -> list[int]:
        """The seat and its partner, if it has one, in seat order."""
        return list(range(seat % self.sides, self.players, self.sides))

    def effect_of(self, card: Card) -> str | None:
        """One of `EFFECTS`, or `drawN`. An entry for the card beats one for its rank."""
        effects = dict(self.effects) | (_SEVEN_ZERO if self.seven_zero else {})
        effect = effects.get(card.name, effects.get(card.rank, "none"))
        return None if effect == "none" else effect

    def names_suit(self, card: Card) -> bool:
        return card.wild or (self.skip_names_suit and card.rank == "skip")

    def may_start(self, card: Card) -> bool:
        if self.start_card == "acts":
            return card.name not in ("draw4", JOKER)
        return not card.wild and card.rank not in ("skip", "reverse", "draw2")

    def all_cards(self) -> list[str]:
        return [card.name for card in self.deck.cards for _ in range(card.copies * self.decks)]

    def as_dict(self) -> dict[str, Any]:
        """Plain data, from which `make_rules(**data)` gives these rules again."""
        return vars(self) | {"effects": dict(self.effects), "values": dict(self.values)}

    def differences(self, other: "Rules") -> list[str]:
        """The house rules in which the other's values differ."""
        return [name for name in RULES if getattr(self, name) != getattr(other, name)]

    def changes(self) -> list[str]:
        """The house rules that differ from the game's own at a table of this size."""
        usual = _preset_values(self.game, self.players)
        return [name for name in RULES if getattr(self, name) != usual[name]]


RULES: dict[str, Rule] = {each.name: each.metadata["rule"] for each in fields(Rules)[1:]}
RULE_NAMES = tuple(RULES)


def make_rules(game: str | Rules = "crazy-eights", **house_rules: Any) -> Rules:
    """The rules of a preset, or other `Rules`, with these house rules changed."""
    if isinstance(game, Rules) and not house_rules:
        return game
    name = game.game if isinstance(game, Rules) else one_of("game", game, PRESETS)
    given = {rule: checked_rule(rule, v, name) for rule, v in named_rules(house_rules).items()}
    usual = _preset_values(name, given.get("players", 2))
    inherited = {rule: getattr(game, rule) for rule in RULES} if isinstance(game, Rules) else usual
    chosen = inherited | given

    # What was inherited goes where the deck lacks its card. What was given is refused for it.
    deck = cut_deck(whole_deck(name), *(chosen[rule] for rule in _DECK_RULES))
    if "effects" not in given:
        chosen["effects"] = {target: e for target, e in chosen["effects"] if deck.has(target)}
    if "wild" not in given and not deck.has(chosen["wild"]):
        chosen["wild"] = "none"
    kept = {target: v for target, v in usual["values"] + inherited["values"] if deck.has(target)}
    chosen["values"] = kept | dict(given.get("values", ()))
    return Rules(name, **chosen)


def rules_from_dict(data: object) -> Rules:
    """The rules in a stored `Rules.as_dict()`."""
    if not isinstance(data, dict) or not isinstance(data.get("game"), str):
        raise ValueError(f"rules must be a table that names the game, not {quoted(data)}")
    # Files from before this rule allowed it, whatever their preset says today.
    return make_rules(**data | {"wild_on_wild": data.get("wild_on_wild", True)})


def named_rules(house_rules: Mapping[str, Any]) -> dict[str, Any]:
    """The same values under the rules' proper names."""
    return properly_named("rule", house_rules, RULE_NAMES)


class UnexpectedKeyword(ValueError, TypeError):
    """It has Python's own type and words too: by those, TorchRL learns to drop `frameskip`."""


def split_keywords(
    keywords: Mapping[str, Any], own: Collection[str]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """A function's own keywords, and the house rules. A typo gets a hint from among both."""
    for typed in keywords:
        try:
            name = one_of("keyword", typed, (*own, *RULE_NAMES))
            hint = f"did you mean {name!r}?" if name in own and name != typed else None
        except ValueError as error:
            hint = str(error).rpartition(": ")[2]
        if hint:
            raise UnexpectedKeyword(f"unexpected keyword argument {quoted(typed)}: {hint}")
    options = {name: value for name, value in keywords.items() if name in own}
    return options, {name: value for name, value in keywords.items() if name not in own}


def checked_rule(name: str, value: Any, game: str) -> Any:
    """One rule's value as `Rules` holds it, whatever the other rules are."""
    return RULES[name].kind.checked(name, value, whole_deck(game))


@functools.cache
def _preset_values(game: str, players: int) -> dict[str, Any]:
    own = preset(game, players)
    return {name: checked_rule(name, own.get(name, RULES[name].default), game) for name in RULES}


def _refuse_missing_cards(rules: Rules) -> None:
    deck = rules.deck
    if rules.jokers and deck.name != FRENCH.name:
        raise ValueError(f"jokers belong to the French deck, and {rules.game} has none")
    named = {
        "effects": [target for target, _ in rules.effects],
        "values": [target for target, _ in rules.values],
        "wild": [rules.wild] * (rules.wild != "none"),
    }
    for rule, targets in named.items():
        for target in (target for target in targets if not deck.has(target)):
            cause = f'ranks="{rules.ranks}" and suits="{rules.suits}" leave it out'
            cause = "jokers=0" if target == JOKER else cause
            raise ValueError(f"{rule} names {target}, which the deck lacks: {cause}")
    lacking = f"{rules.game} has none" if deck.name == FRENCH.name else "ranks leaves them out"
    if rules.draw4 != "any" and not deck.has("draw4"):
        raise ValueError(f"draw4={rules.draw4} needs draw 4 cards, and {lacking}")
    if rules.skip_names_suit and not deck.has("skip"):
        raise ValueError(f"skip_names_suit needs UNO's skip cards, and {lacking}")
    if rules.seven_zero and not any(map(deck.has, _SEVEN_ZERO)):
        raise ValueError("seven_zero needs 7s or 0s, and ranks leaves them out")
    if len(deck.suits_in_play) < 2:
        raise ValueError(f'ranks="{rules.ranks}" leaves no card that has a {deck.suit_word}')


def _refuse_unclear(rules: Rules) -> None:
    deck = rules.deck
    starters = sum(card.copies for card in deck.cards if rules.may_start(card)) * rules.decks
    if rules.players * rules.hand_size >= starters:
        raise ValueError(
            f"players={rules.players} with hand_size={rules.hand_size} could leave no start card: "
            f"deal at most {max(starters - 1, 0)} cards" + ", or use decks=2" * (rules.decks == 1)
        )
    if rules.play_drawn == "never" and rules.draw_limit != 1:
        raise ValueError(
            f"play_drawn=never ends the turn at one card, so it cannot go with "
            f"draw_limit={rules.draw_limit}: set play_drawn to may, must or any"
        )
    if rules.draw4 == "challenge" and rules.effect_of(deck.card("draw4")) != "draw4":
        raise ValueError('draw4=challenge needs effects to keep draw4 = "draw4"')
    if rules.teams and (rules.players % 2 or rules.players == 2):
        raise ValueError(f"teams needs 4, 6, 8 or 10 players, not players={rules.players}")
    for target, effect in rules.effects if rules.seven_zero else ():
        if _SEVEN_ZERO.get(target, effect) != effect:
            raise ValueError(
                f"seven_zero makes {target} = {_SEVEN_ZERO[target]}, "
                f"but effects has {target} = {effect}: leave out one of them"
            )
