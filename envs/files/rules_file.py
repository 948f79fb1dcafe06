"""House rules from the command line and from TOML files."""

import json
import os
import re
import tomllib
import unicodedata
from collections.abc import Sequence
from typing import Any

from ..rules import RULE_NAMES, RULES, Rules, checked_rule, make_rules
from ..rules.house_rules import Rule
from ..rules.presets import PRESETS, whole_deck
from ..rules.value_types import CardTable
from ..utils.checks import assigned, at, one_of, quoted
from .disk import FilePath, read_text, reading

MAX_BYTES = 32_768
MAX_LINE = 2_000  # Also bounds the depth of a dotted key, which costs tomllib its square.

_DEFAULT_GAME = "crazy-eights"


def load_rules(path: FilePath) -> Rules:
    """The rules in a TOML file. They can stand wherever a game's name does."""
    return gather_rules(None, None, [], os.fspath(path))  # There, `None` would mean no file.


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
        checked_rule(name, value, game)  # So that the file is not blamed for a flag.
    with at(f"{path} with the command line's rules" if flags else str(path)):
        return make_rules(game, **stored | flags)


def parse_assignments(assignments: Sequence[str]) -> dict[str, Any]:
    """Keywords for `make_rules` from `NAME=VALUE` texts. It is `make_rules` that checks values."""
    form = "a rule is NAME=VALUE, such as stacking=true"
    texts = assigned("rule", map(_as_it_looks, assignments), RULE_NAMES, form)
    return {name: RULES[name].kind.from_text(name, text) for name, text in texts.items()}


def as_toml(rules: Rules) -> str:
    """A rules file that spells out every one of these rules, each with what it means."""
    values, lines, tables = rules.as_dict(), [f'game = "{rules.game}"'], []
    for name, rule in RULES.items():
        if isinstance(rule.kind, CardTable):
            tables += ["", _commented(f"[{name}]", rule.wording)]
            tables += [f"{card} = {json.dumps(entry)}" for card, entry in values[name].items()]
        else:
            lines += [_commented(f"{name} = {json.dumps(values[name])}", _with_choices(rule))]
    return "\n".join([*lines, *tables, ""])


def _with_choices(rule: Rule) -> str:
    choices = getattr(rule.kind, "choices", ())
    has_words = any(isinstance(choice, str) for choice in choices)
    return rule.wording + f": {', '.join(map(str, choices)).lower()}" * has_words


def _commented(line: str, comment: str) -> str:
    return f"{line:<24}  # {comment}"


def _as_it_looks(text: str) -> str:
    """Text pasted from a page or a chat, with plain spaces and nothing that has no width."""
    plain = unicodedata.normalize("NFKC", text)
    return "".join(each for each in plain if unicodedata.category(each) not in ("Cf", "Mn"))


def _parse_file(text: str, game: str | None) -> tuple[str, dict[str, Any]]:
    """The game, which is the file's unless one is given, and the file's checked house rules."""
    # No name or value depends on case, and TOML itself refuses `True`.
    text = _as_it_looks(text).lower()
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
            if isinstance(RULES[name].kind, CardTable) and isinstance(value, dict):
                _refuse_rules_among(value, name, game)
            typed = isinstance(value, str | int)  # So that `"3"` is a number, and `1` is true.
            rules[name] = RULES[name].kind.from_text(name, str(value)) if typed else value
            checked_rule(name, rules[name], game)
    if RULES.keys() - rules.keys() == {"wild_on_wild"}:  # Spelled out before that rule existed.
        rules["wild_on_wild"] = True
    return game, rules


def _refuse_rules_among(table: dict[str, Any], name: str, game: str) -> None:
    """In TOML, a line added at the end of a file falls into its last table."""
    for key in table.keys() - {"draw4", *whole_deck(game).ranks}:  # Cards share rules' names.
        if key.replace("-", "_") in ("game", *RULE_NAMES):
            raise ValueError(f"{name}: {key} is a rule, so move it above [{name}]")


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
