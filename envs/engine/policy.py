"""How compiled agents are handed to the engine.

A policy is a C function `(rules, public, hand, options, luck, settings) -> move`. It is called by
address, so the engine names no agent and compiles once for all of them. Its arguments are its
whole world: no other hand, no stock, and no random number that the deal also uses.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

import numba

from .jit import c_function, inline
from .machine import call_at
from .options import first_move, is_forced
from .state import PILE, PUBLIC, RULEBOOK, Pile, Public, Rulebook, record

IN_PYTHON = 0  # The address of an agent that the engine has to wait for.
POLICY = record(address="i8", settings="i8")  # `settings` is the address of the agent's own data.
Policy: TypeAlias = Any
PolicyFunction: TypeAlias = Callable[[Rulebook, Public, Pile, int, int, int], int]

_SIGNATURE = numba.int64(*map(numba.from_dtype, (RULEBOOK, PUBLIC, PILE)), *[numba.int64] * 3)


def address_of(function: PolicyFunction) -> int:
    return c_function(function, _SIGNATURE).address


@inline
def ask(policy: Policy, rules: Rulebook, public: Public, hand: Pile, legal: int, luck: int) -> int:
    """The policy's move. It is only asked when there is a choice."""
    if is_forced(rules, legal):
        return first_move(rules, legal)
    return call_at(policy.address, (rules, public, hand, legal, luck, policy.settings))
