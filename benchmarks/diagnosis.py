"""Measure `diagnose`: its variance, bias and coverage, and whether it finds a planted weakness.

python -m benchmarks.diagnosis accuracy [--agent heuristic] [--game uno] [--games 5000]
python -m benchmarks.diagnosis weaknesses
python -m benchmarks.diagnosis adjust

`adjust` asks whether the judge could stand in for `adjust=True`, by judging both sides' moves.
"""

import argparse
import random
import time

import numpy as np

import wildsuit
from wildsuit.agents.arena.evaluate import enter, terms_for
from wildsuit.agents.arena.pairing import Pairing
from wildsuit.agents.diagnosis.diagnose import rounds_of
from wildsuit.agents.diagnosis.estimates import WIN_DOUBT, blended, estimate
from wildsuit.agents.diagnosis.findings import Findings
from wildsuit.agents.diagnosis.judge import Judge
from wildsuit.envs.utils import seeds

TRUTH_GAMES, SAMPLES = 400_000, 2000
# The rules under which each weakness is planted.
PLANTED = {
    "wild": wildsuit.make_rules("uno"),
    "suit": wildsuit.make_rules("crazy-eights"),
    "card": wildsuit.make_rules("crazy-eights"),
    "draw": wildsuit.make_rules("uno", draw_freely=True),
    "answer": wildsuit.make_rules("uno", stacking="any", draw4="challenge"),
    "swap": wildsuit.make_rules("uno-party", players=3),
    "offer": wildsuit.make_rules("crazy-eights", sets=True),
    "call": wildsuit.make_rules("uno"),
}


class Weak:
    """Plays as `base` does, but for one bad habit. The habits make no use of `kind_of`."""

    calls = True

    def __init__(self, kind: str, base: str = "trained") -> None:
        self.name, self.kind = f"weak at {kind}", kind
        self.base, self.rng = wildsuit.load_agent(base, PLANTED[kind]), random.Random()

    def reseed(self, number: int) -> None:
        self.rng.seed(number)

    def choose(self, view: wildsuit.View) -> str:
        usual = self.base.choose(view)
        if self.kind == "call":
            return usual.removesuffix(" uno") if self.rng.random() < 0.5 else usual
        habits = self._habits(view, view.read_move(usual)[0])
        return view.with_call(self.rng.choice(habits)) if habits else usual

    def _habits(self, view: wildsuit.View, usual: int) -> list[int]:
        moves = {action: view.rules.deck.moves[action] for action in view.legal_actions()}
        wilds = [action for action, move in moves.items() if move.card and move.card.wild]
        plain = [action for action, move in moves.items() if move.card and action not in wilds]
        idle = [action for action, move in moves.items() if move.name in ("draw", "pass")]
        options = {
            "wild": (usual in plain, wilds),
            "suit": (usual in wilds, [a for a in wilds if moves[a].card == moves[usual].card]),
            "card": (usual in plain, plain),
            "draw": (view.phase == "turn" and self.rng.random() < 0.2, idle),
            "answer": (view.phase in ("stack", "challenge"), idle),
            "swap": (view.phase == "swap", list(moves)),
            "offer": (view.phase in ("set", "jump-in"), idle),
        }
        applies, habits = options[self.kind]
        return habits if applies else []


def rounds(agent: str, opponent: str, rules: wildsuit.Rules, games: int, seed: int) -> list:
    count = games // rules.sides
    entrants = enter(agent, rules), (enter(opponent, rules),)
    return list(rounds_of(Pairing(*entrants, terms_for(rules, seed, count)), count))


def accuracy(agent: str, rules: wildsuit.Rules, games: int, seed: int = 0) -> None:
    """Coverage is that of samples drawn from the judged rounds, about the rate in other games."""
    truth = wildsuit.evaluate(agent, "trained", rules, games=TRUTH_GAMES, seed=seed + 1)
    findings, started = Findings(rules, seeds.key(seed, "judge")), time.process_time()
    for each in rounds(agent, "trained", rules, games, seed):
        findings.add(each)
    seconds = (time.process_time() - started) * 500 / games
    plain = np.array([each.wins for each in findings.rounds])
    judged = 1 / rules.sides - np.array([each.costs.sum() for each in findings.rounds])
    mixed = blended(plain, judged)
    mean, (low, high) = estimate(mixed, WIN_DOUBT, (0, 1))
    print(
        f"{agent}, {rules.game}: {mean:.2%} ({low:.2%} to {high:.2%}), truly {truth.win_rate:.2%} "
        f"+-{np.ptp(truth.win_rate_ci) / 2:.2%}; variance left {mixed.var() / plain.var():.2f}; "
        f"{seconds:.0f} s for 500 games"
    )
    for size in (10, 20, 100, 500):
        samples = np.random.default_rng(0).choice(len(plain), (SAMPLES, size // rules.sides))
        found = [estimate(blended(plain[s], judged[s]), WIN_DOUBT, (0, 1)) for s in samples]
        lows, highs = np.transpose([interval for _, interval in found])
        covered = np.mean((lows <= truth.win_rate) & (truth.win_rate <= highs))
        print(
            f"  {size} games: +-{np.mean(highs - lows) / 2:.1%}, covers {covered:.1%}", flush=True
        )


def weaknesses(games: int) -> None:
    """Each habit is added to `heuristic`, which has lesser faults of other kinds too."""
    for kind, rules in PLANTED.items():
        losses = wildsuit.diagnose(Weak(kind, "heuristic"), rules, games=games, seed=0).losses
        first = [f"{name} {loss.cost:.1%}" for name, loss in losses.items()][:3]
        print(f"weak at {kind}: {', '.join(first)}", flush=True)


def adjust(agent: str, opponent: str, rules: wildsuit.Rules, games: int) -> None:
    wildsuit.evaluate(agent, opponent, rules, games=2, adjust=True)  # It compiles.
    started, terms = time.process_time(), {"seed": 0, "adjust": True, "keep_games": True}
    rows = wildsuit.evaluate(agent, opponent, rules, games=10_000, **terms).each_game
    won, adjusted = (rows[name].reshape(-1, 2).mean(axis=1) for name in ("win", "adjusted_win"))
    told = [
        f"adjust {adjusted.var() / won.var():.2f} at {(time.process_time() - started) / 10:.2f} ms"
    ]
    played, judge = rounds(agent, opponent, rules, games, 0), Judge()
    plain = won[: len(played)]
    for playouts in (1, 4, 16):
        started, judged = time.process_time(), np.full(len(played), 0.5)
        for number, side in np.ndindex(len(played), 2):
            for each in judge.verdicts(played[number][side], (0, 1), playouts, 2 * number + side):
                judged[number] += each.cost / (-2 if each.view.seat == side else 2)
        left, took = blended(plain, judged).var() / plain.var(), time.process_time() - started
        told.append(f"{playouts} playouts {left:.2f} at {1000 * took / games:.1f} ms")
    print(f"{agent} v {opponent}, {rules.game}: {'; '.join(told)}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=["accuracy", "weaknesses", "adjust"])
    parser.add_argument("--agent", default="heuristic")
    parser.add_argument("--game", action="append")
    parser.add_argument("--games", type=int)
    args = parser.parse_args()
    if args.task == "weaknesses":
        weaknesses(args.games or 100)
    for rules in map(wildsuit.make_rules, args.game or ["crazy-eights", "uno"]):
        if args.task == "accuracy":
            accuracy(args.agent, rules, args.games or 5000)
        elif args.task == "adjust":
            adjust("heuristic", "simple", rules, args.games or 600)
            adjust("simple", "random", rules, args.games or 600)
