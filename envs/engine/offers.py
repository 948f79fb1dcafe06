"""Offers to add to a set and to jump in. One that is declined leaves nothing behind."""

from ..compiler.jit import compiled
from .options import options
from .seats import next_seat
from .state import ANY_CARD, Phase, Rulebook, Table


@compiled
def make_next_offer(rules: Rulebook, table: Table) -> bool:
    """Ask the next seat that could lay a card on the one just laid, if there is one.

    Its player is asked for the set. Then each seat is asked to jump in, ending with that player,
    who is the one to move again when this returns false.
    """
    public = table.public
    if rules.wilds >> public.top & 1 or public.moves >= rules.max_moves:
        return False
    if public.phase == Phase.TURN and rules.sets:
        public.phase = Phase.SET.value
        if options(rules, table) & ANY_CARD:
            return True
    while rules.jump_in and (public.phase != Phase.JUMP_IN or public.to_move != public.laid_by):
        public.phase = Phase.JUMP_IN.value
        public.to_move = next_seat(rules, public, public.to_move)
        if options(rules, table) & ANY_CARD:
            return True
    return False
