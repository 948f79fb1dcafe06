"""What one seat knows of a table."""

from ..compiler.intrinsics import copy_record
from ..compiler.jit import compiled
from .hands import known_to
from .options import is_offer, options
from .state import NOBODY, Phase, Rulebook, Struct, Table


@compiled
def look(rules: Rulebook, table: Table, seat: int, view: Struct) -> None:
    copy_record(view.public, table.public)
    copy_record(view.hand, table.hands[seat])
    copy_record(view.known, known_to(rules, table, seat))
    view.seat, view.options = seat, 0
    if seat == table.public.to_move:
        view.options = options(rules, table)
    elif is_offer(table.public):  # Who is asked, and for what, would show what it holds.
        view.public.phase, view.public.to_move = Phase.OFFER.value, NOBODY
