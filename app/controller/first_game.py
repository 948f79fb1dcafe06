"""A newcomer's first game: an easy opponent, and a few lines of guidance."""

from wildsuit.envs.rules import Rules

from . import results
from .lineup import DEFAULT_BOT

EASY_BOT = "beginner"


def is_newcomer() -> bool:
    """Whether this user has yet to finish a game against a bot."""
    return not results.files()


def usual_bot() -> str:
    """The opponent for a person who has not chosen one."""
    return EASY_BOT if is_newcomer() else DEFAULT_BOT


def guidance(rules: Rules) -> str:
    """Enough to make a first move. Both front ends have these keys."""
    deck = rules.deck
    has_wilds = any(deck.card(card).wild for card in rules.all_cards())
    wilds = "Wild cards" if rules.wild == "none" else f"Wild {rules.wild}s"
    return (
        f"New here? Be the first to play all your cards. Match the top card's {deck.suit_word} "
        f"or rank, or press d to draw. {f'{wilds} go on anything. ' * has_wilds}"
        "h gives a hint, and r the rules."
    )
