"""What a game is: its cards, its house rules and its presets. Nothing here plays one."""

from .house_rules import (
    RULE_NAMES,
    RULES,
    Rules,
    checked_rule,
    make_rules,
    named_rules,
    rules_from_dict,
    split_keywords,
)

__all__ = [
    "RULES",
    "RULE_NAMES",
    "Rules",
    "checked_rule",
    "make_rules",
    "named_rules",
    "rules_from_dict",
    "split_keywords",
]
