"""How some rules differ from their preset, as every report says it."""

from .house_rules import Rules, checked_rule
from .presets import preset


def rule_changes(rules: Rules) -> list[str]:
    """Each changed rule as `--rule` takes it, and then the cards that have lost their effect."""
    changes = [assignment(rules, name) for name in rules.changes()]
    if idle := _idle_cards(rules):
        changes.append(f"no longer acting: {', '.join(idle)}")
    return changes


def with_changes(rules: Rules) -> str:
    """`uno`, or `uno (hand_size=7; stacking=true)`."""
    changes = "; ".join(rule_changes(rules))
    return rules.game + f" ({changes})" * bool(changes)


def assignment(rules: Rules, name: str) -> str:
    value = getattr(rules, name)
    if isinstance(value, tuple):
        value = ",".join(f"{target}={entry}" for target, entry in value) or "none"
    return f"{name}={str(value).lower() if isinstance(value, bool) else value}"


def _idle_cards(rules: Rules) -> list[str]:
    """`effects` takes the place of the preset's whole table. A rank stands for all its cards."""
    usual = dict(checked_rule("effects", preset(rules.game).get("effects", {}), rules.game))
    cards = [card for card in rules.deck.cards if card.copies]
    idle = [
        card
        for card in cards
        if usual.get(card.name, usual.get(card.rank, "none")) != "none"
        and not rules.effect_of(card)
    ]
    partly = {card.rank for card in cards if card not in idle}
    return list(dict.fromkeys(card.name if card.rank in partly else card.rank for card in idle))
