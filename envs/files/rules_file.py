"""House rules from the command line and from TOML files."""

import re
import tomllib
from collections.abc import Sequence
from typing import Any

from ..checks import at, one_of, quoted
from ..rules import Rules, checked_rule, make_rules
from ..rules.presets import DECKS, PRESETS, RULE_NAMES
from .disk import FilePath, read_text, reading

MAX_BYTES = 32_768
MAX_LINE = 2_000  # Also bounds the depth of a dotted key, which costs tomllib its square.

_DEFAULT_GAME = "crazy-eights"
_TRUTHS = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(
    ("false", "no", "off", "0"), False
)
_QUOTES = "\"'“”‘’"


def load_rules(path: FilePath) -> Rules:
    """The rules in a TOML file. They can stand wherever a game's name does."""
    return gather_rules(None, None, [], path)


def gather_rules(
    game: str | None, players: int | None, assignments: Sequence[str], path: FilePath | None
) -> Rules:
    """The rules in the file, if there is one, overridden by the other arguments."""
    game = None if game is None else one_of("game", game, PRESETS)
    flags = parse_assignments(assignments)
    if players is not None and flags.setdefault("players", players) != players:
        raise ValueError(f"--players {players} contradicts --rule players={flags['players']}")
    if path is None:
        return make_rules(game or _DEFAULT_GAME, **flags)

    with reading(path):
        game, stored = _parse_file(read_text(path, MAX_BYTES), game)
    for name, value in flags.items():
        checked_rule(name, value, DECKS[game])  # So that the file is not blamed for a flag.
    with at(f"{path} with the command line's rules" if flags else str(path)):
        return make_rules(game, **stored | flags)


def parse_assignments(assignments: Sequence[str]) -> dict[str, Any]:
    """Keywords for `make_rules` from `NAME=VALUE` texts. It is `make_rules` that checks values."""
    rules: dict[str, Any] = {}
    for assignment in assignments:
        typed, equals, value = assignment.partition("=")
        if not equals:
            raise ValueError(
                f"a rule is NAME=VALUE, such as stacking=true, not {quoted(assignment)}"
            )
        name = one_of("rule", typed, RULE_NAMES)
        if name in rules:
            raise ValueError(f"the rule {name} is given twice")
        rules[name] = _typed_value(name, value)
    return rules


def as_toml(rules: Rules) -> str:
    """A rules file that spells out every one of these rules."""
    values = rules.as_dict()
    effects = [f'{target} = "{effect}"' for target, effect in values.pop("effects").items()]
    lines = [
        f'{name} = "{value}"' if isinstance(value, str) else f"{name} = {value}".lower()
        for name, value in values.items()
    ]
    return "\n".join([*lines, "", "[effects]", *effects, ""])


def _parse_file(text: str, game: str | None) -> tuple[str, dict[str, Any]]:
    """The game, which is the file's unless one is given, and the file's checked house rules."""
    text = text.lower()  # No name or value depends on case, and TOML itself refuses `True`.
    lines = text.split("\n")
    entries: dict[str, tuple[str, Any]] = {}
    for key, value in _parse_toml(text, lines).items():
        with at(place := _place_of(key, lines)):
            name = one_of("rule", key, ("game", *RULE_NAMES))
            if name in entries:
                raise ValueError(f"the rule {name} is given twice")
        entries[name] = place, value

    place, named = entries.pop("game", ("", _DEFAULT_GAME))
    with at(place):
        named = one_of("game", named, PRESETS)
    game, rules = game or named, {}
    for name, (place, value) in entries.items():
        with at(place):
            if name == "effects" and isinstance(value, dict):
                _refuse_rules_among(value)
            typed = isinstance(value, str | int)  # So that `"3"` is a number, and `1` is true.
            rules[name] = _typed_value(name, str(value)) if typed else value
            checked_rule(name, rules[name], DECKS[game])
    return game, rules


def _refuse_rules_among(effects: dict[str, Any]) -> None:
    """In TOML, a line added at the end of a file falls into its last table."""
    for key in effects:
        if key.replace("-", "_") in ("game", *RULE_NAMES) and key != "draw4":  # Also a card.
            raise ValueError(f"effects: {key} is a rule, so move it above [effects]")


def _parse_toml(text: str, lines: list[str]) -> dict[str, Any]:
    for number, line in enumerate(lines, 1):
        if len(line) > MAX_LINE:
            raise ValueError(f"line {number}: longer than the limit of {MAX_LINE:,} characters")
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        example = 'game = "uno", players = 3 or stacking = true'
        raise ValueError(f"cut short or not TOML: {error}; write lines like {example}") from error


def _place_of(key: str, lines: list[str]) -> str:
    """The line on which a top-level key stands, as tomllib does not keep it."""
    start = re.compile(rf"[\s\[\"']*{re.escape(key)}[\s\"']*[=.\]]")
    places = (f"line {number}" for number, line in enumerate(lines, 1) if start.match(line))
    return next(places, f"key {quoted(key)}")


def _typed_value(name: str, text: str) -> Any:
    """The text as the kind of value that the rule takes, or as it is if it is no such value."""
    word, kind = _bare(text), type(PRESETS[_DEFAULT_GAME][name])
    if kind is bool:
        return _TRUTHS.get(word.lower(), word)
    if kind is int and re.fullmatch(r"[+-]?\d{1,20}|\d{1,3}([,_]\d{3}){1,6}", word):
        return int(word.replace(",", ""))
    return _typed_effects(word) if kind is dict else word


def _typed_effects(text: str) -> dict[str, str]:
    """A table typed as TOML or JSON, with or without the braces and quotes that a shell eats."""
    effects: dict[str, str] = {}
    if text.lower() == "none":
        return effects
    for entry in re.split("[,;]", text.removeprefix("{").removesuffix("}")):
        if not entry.strip():
            continue
        parts = [_bare(part) for part in re.split("[=:]", entry)]
        if len(parts) != 2:
            raise ValueError(f"effects are written as Q=skip,2=draw2, not {quoted(entry.strip())}")
        if parts[0] in effects:
            raise ValueError(f"effects: {quoted(parts[0])} is given twice")
        effects[parts[0]] = parts[1]
    return effects


def _bare(text: str) -> str:
    return text.strip().strip(_QUOTES).strip()
