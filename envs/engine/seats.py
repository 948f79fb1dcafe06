"""Who sits where."""

from ..compiler.jit import inline
from .state import LAP, Public, Rulebook


@inline
def next_seat(rules: Rulebook, public: Public, seat: int) -> int:
    return _wrapped(rules, seat + public.direction)


@inline
def previous_seat(rules: Rulebook, public: Public, seat: int) -> int:
    return _wrapped(rules, seat - public.direction)


@inline
def seat_ahead(rules: Rulebook, public: Public, seat: int, places: int) -> int:
    """The seat that moves so many places after this one, within one round."""
    return _wrapped(rules, seat + places * public.direction)


@inline
def places_ahead(rules: Rulebook, public: Public, seat: int, other: int) -> int:
    return _wrapped(rules, (other - seat) * public.direction)


@inline
def partner_of(rules: Rulebook, seat: int) -> int:
    """The seat opposite or, without teams, the seat itself."""
    return _wrapped(rules, seat + rules.sides)


@inline
def on_one_side(rules: Rulebook, seat: int, other: int) -> bool:
    return (other == seat) | (other == partner_of(rules, seat))


@inline
def _wrapped(rules: Rulebook, seat: int) -> int:
    return rules.seat_at[LAP + seat] + 0
