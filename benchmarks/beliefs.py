"""Do the beliefs come true? Prints the error of the worst fifth of each kind of forecast.

    python -m benchmarks.beliefs

`trained` forecasts, at some of its turns, that the other hand holds each suit and a wild, and at
each chance to challenge that it was a bluff. The beliefs were never shown `heuristic`.
"""

import argparse
from collections import defaultdict

import numpy as np

import wildsuit
from wildsuit.envs.engine.state import CARD_KINDS
from wildsuit.envs.rules.presets import PRESETS

SAMPLED = 1 / 12  # Of the turns. A game gives few, so they are nearly independent.
TABLES = 64


def forecasts(rules: wildsuit.Rules, opponent: str, count: int, worlds: int, seed: int) -> dict:
    """For each kind, rows of a forecast and whether it came true."""
    ours, theirs = (wildsuit.load_agent(name, rules, seed=seed) for name in ("trained", opponent))
    tables, rng = wildsuit.make_tables(rules, TABLES, seed=seed), np.random.default_rng(seed)
    book, turns, found = tables.batch.books[0], tables.reset(), defaultdict(list)
    sets = {"suit": [each for each in book["of_suit"][:4] if each], "wild": [book["wilds"]]}
    challenge, counted, made = rules.deck.move_number.get("challenge"), np.ones(TABLES, bool), 0
    while counted.any():
        own = turns.seats == np.arange(TABLES) % 2
        picked = rng.random(TABLES) < SAMPLED
        may_challenge = turns.masks[:, challenge] > 0 if challenge else np.zeros(TABLES, bool)
        for row in np.flatnonzero(counted & own & (picked | may_challenge)).tolist():
            view, made = turns.view(row), made + picked[row]
            other = (view.seat - view.direction) % view.players
            sampled = wildsuit.sample_hands(view, worlds, int(rng.integers(1 << 62)))[:, other] > 0
            truth = np.zeros(CARD_KINDS, bool)
            truth[[rules.deck.card_number[c] for c in tables.batch.game(row).hand(other)]] = True
            covered = [book["of_suit"][view.record[0]["public"]["covered_suit"]]]
            asked = (sets if picked[row] else {}) | {"bluff": covered * int(may_challenge[row])}
            for kind, cards in [(name, each) for name in asked for each in asked[name] if each]:
                columns = cards >> np.arange(CARD_KINDS) & 1 > 0
                found[kind].append((sampled[:, columns].any(axis=1).mean(), truth[columns].any()))
        turns = tables.step(np.where(own, ours.choose_batch(turns), theirs.choose_batch(turns)))
        counted &= ~turns.done | (made < count)  # A game that has begun counts to its end.
    return {kind: np.array(rows) for kind, rows in found.items()}


def worst_fifth(rows: np.ndarray) -> str:
    """What came true less the forecast, in points, with half of its 95% interval."""
    parts = np.array_split(rows[np.argsort(rows[:, 0], kind="stable")], 5)
    errors = max((100 * (part[:, 1] - part[:, 0]) for part in parts), key=lambda e: abs(e.mean()))
    return f"{errors.mean():+5.1f} +-{1.96 * errors.std() / np.sqrt(len(errors)):.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", nargs="+", default=[g for g in PRESETS if "tiny" not in g])
    parser.add_argument("--opponents", nargs="+", default=["trained", "simple", "heuristic"])
    parser.add_argument("--players", type=int, default=2)
    parser.add_argument("--positions", type=int, default=4000, help="at least so many")
    parser.add_argument("--worlds", type=int, default=100)
    parser.add_argument("--seed", type=int, default=7_001)
    args = parser.parse_args()
    for game in args.games:
        rules = wildsuit.make_rules(game, players=args.players)
        for opponent in args.opponents:
            found = forecasts(rules, opponent, args.positions, args.worlds, args.seed)
            cells = (f"{kind} {worst_fifth(found[kind])}" for kind in sorted(found, reverse=True))
            print(f"{game:21}{opponent:10}", *cells, sep="  ", flush=True)


if __name__ == "__main__":
    main()
