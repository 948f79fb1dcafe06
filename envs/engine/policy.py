"""How compiled agents and observers are handed to the engine.

A policy is a C function `(rules, public, hand, known, options, key, settings) -> move`. It is
called by address, so the engine names no agent and compiles once for all of them. Its arguments are
its whole world: no other hand, no stock, and no random number that the deal also uses. An observer
is handed the same facts, and writes a row.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

import numba

from ..compiler.intrinsics import call_at
from ..compiler.jit import Function, c_function, inline
from .options import first_move, is_forced, is_offer
from .rng import keyed
from .state import KNOWN, PILE, PUBLIC, RULEBOOK, Known, Pile, Public, Rulebook, record

MICROSECONDS_A_CALL = 100_000  # Then a kernel returns to Python, so that Ctrl-C is heard.
EXTERNAL = 0  # The address of an agent that the engine has to wait for.
POLICY = record(
    address="i8",
    settings="i8",  # The address of the agent's own data.
    cost="i8",  # About how many microseconds a decision takes.
    skips_forced="?",
)
Policy: TypeAlias = Any
PolicyFunction: TypeAlias = Callable[[Rulebook, Public, Pile, Known, int, int, int], int]
# (rules, public, hand, known, options, seat, the row's address) -> 0
Observer: TypeAlias = Callable[[Rulebook, Public, Pile, Known, int, int, int], int]

_SIGNATURE = numba.int64(
    *map(numba.from_dtype, (RULEBOOK, PUBLIC, PILE, KNOWN)), *[numba.int64] * 3
)


def ignores_clues(function: Function) -> Function:
    """Mark a policy that never reads `public.clues`. A table of such agents keeps none."""
    vars(function)["ignores_clues"] = True
    return function


def address_of(function: PolicyFunction | Observer) -> int:
    return c_function(function, _SIGNATURE).address


@inline
def call_policy(
    policy: Policy, rules: Rulebook, public: Public, hand: Pile, known: Known, legal: int, key: int
) -> int:
    """The policy's move. It is only asked when there is a choice."""
    if is_forced(rules, legal):
        return first_move(rules, legal)
    return call_at(policy.address, (rules, public, hand, known, legal, key, policy.settings))


@inline
def decision_key(game_key: int, public: Public) -> int:
    """The mover's random number."""
    return keyed(game_key, decision_number(public))


@inline
def decision_number(public: Public) -> int:
    """Offers count as no move, so they get numbers of their own."""
    if is_offer(public):
        return public.moves + (16 * public.phase + public.to_move << 32)
    return public.moves + 0
