"""Solve the tiny game with OpenSpiel's CFR+, and enter the solution in our arena.

It needs the extra: pip install ".[openspiel]"
"""

import pyspiel

import wildsuit

GAME, ITERATIONS = "crazy-eights-tiny", 30

game = wildsuit.openspiel_game(GAME, reward="win")
copy = game.native_copy()  # The solver then never comes back to Python.
solver = pyspiel.CFRPlusSolver(copy.game)
for _ in range(ITERATIONS):
    solver.evaluate_and_update_policy()
cfr = wildsuit.openspiel_agent(copy.policy(solver.tabular_average_policy()), game, name="CFR")

exploitability = wildsuit.exploitability(cfr, GAME)
print(f"Exploitability: {100 * exploitability:.3f} percentage points")
result = wildsuit.evaluate(cfr, "random", GAME, games=1000, seed=0)
low, high = result.win_rate_ci
print(f"Against random: {result.win_rate:.1%} ({low:.1%} to {high:.1%})")
