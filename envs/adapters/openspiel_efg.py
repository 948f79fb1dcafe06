"""`NativeCopy`: a small game as one of OpenSpiel's own, on which its C++ solvers run at full speed.

The tree goes over in Gambit's EFG format. OpenSpiel's `export_gambit` writes that too, but in a
time that grows with the square of the tree, and without the names that lead a policy back.
"""

from collections.abc import Iterator
from typing import Any

import pyspiel

from ..games import tree
from ..rules import Rules


class NativeCopy:
    """`game` has the same tree, with an action's place among the legal ones for its number."""

    def __init__(self, rules: Rules, for_wins: bool) -> None:
        tree.require_small(rules)
        self._numbers: dict[str, int] = {}  # Of the information states.
        self._actions: list[list[int]] = []
        self.game = pyspiel.load_efg_game("\n".join(self._lines(rules, for_wins)))

    def policy(self, table: Any) -> Any:
        """A `pyspiel.TabularPolicy` of the copy, as one of the original."""
        states, policy = list(self._numbers), {}
        for label, odds in table.policy_table().items():
            number = int(label.rpartition("-")[2])
            policy[states[number]] = [(self._actions[number][place], p) for place, p in odds]
        return pyspiel.TabularPolicy(policy)

    def _lines(self, rules: Rules, for_wins: bool) -> Iterator[str]:
        players = " ".join(f'"seat {seat}"' for seat in range(rules.players))
        yield f'EFG 2 R "{rules.game}" {{ {players} }}'
        waiting, histories = [tree.root(rules)], 0
        numbered: list[dict[int, int]] = [{} for _ in range(rules.players)]  # EFG counts by seat.
        while waiting:
            node, histories = waiting.pop(), histories + 1
            tree.check_size(rules, histories)
            if isinstance(node, tree.Chance):
                odds = " ".join(f'"{place}" {p!r}' for place, p in enumerate(node.odds.values()))
                yield f'c "" {histories} "" {{ {odds} }} 0'
            elif node.seat is None:
                rewards = " ".join(map(repr, node.game.rewards(for_wins)))
                yield f't "" {histories} "" {{ {rewards} }}'
            else:
                number, own = self._number(node), numbered[node.seat]
                count = own.setdefault(number, len(own) + 1)
                places = " ".join(f'"{place}"' for place in range(len(node.actions)))
                yield f'p "" {node.seat + 1} {count} "{number}" {{ {places} }} 0'
            waiting += map(node.child, reversed(node.actions))
        yield ""

    def _number(self, node: tree.Decision) -> int:
        number = self._numbers.setdefault(node.information_state, len(self._numbers))
        if number == len(self._actions):
            self._actions.append(node.actions)
        return number
