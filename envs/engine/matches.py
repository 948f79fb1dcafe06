"""Whole games between compiled agents."""

from .jit import kernel
from .machine import copy_record, scratch
from .options import is_over, options
from .policy import ask
from .rng import keyed
from .scoring import points
from .state import TABLE, Array, record
from .step import step
from .stock import deal

RESULT = record(winner="i8", points="i8", moves="i8")  # `points` are the challenger's.


@kernel
def play_deals(
    book: Array, policies: Array, deal_key: int, luck_key: int, first_deal: int, results: Array
) -> None:
    """Fill `results[deal, seat]`: policy 0 plays each deal from each seat, policy 1 the others.

    Cards and luck depend on the deal's number alone, so any split of the work gives the same games.
    """
    rules = book[0]
    tables = scratch(2, TABLE)
    dealt, table = tables[0], tables[1]
    public = table.public
    dealt.secrets.scripted = False
    for index in range(len(results)):
        deal(rules, dealt, keyed(deal_key, first_deal + index))
        luck = keyed(luck_key, first_deal + index)
        for seat in range(rules.players):
            copy_record(table, dealt)
            while not is_over(public):
                policy = policies[0 if public.to_move == seat else 1]
                hand, legal = table.hands[public.to_move], options(rules, table)
                move = ask(policy, rules, public, hand, legal, keyed(luck, public.moves))
                step(rules, table, move, False)
            result = results[index, seat]
            result.winner, result.moves = public.winner, public.moves
            result.points = points(rules, table, seat)
