"""Two players on one core: the median, and in brackets the least and the most of the rounds.

A step yields an observation and a mask. In `make_tables` and for the peers, every seat's move is a
step. Otherwise ours are the learner's only, and include the moves of `heuristic`. Actions are
recorded beforehand, so no policy is timed. The rules differ: OpenSpiel has no special cards, lets a
player draw at will, and counts naming a suit as a move of its own. RLCard's observation has only
the hand and the top card. OpenSpiel is stepped from Python in two ways: its fastest, and that of
its own `rl_environment`. The limit is the rate at which the core fills a step's bytes.
"""

from dataclasses import dataclass
from typing import Any

import gymnasium

import wildsuit

from . import limits, ours, peers
from .method import Method, Work, one_core, percents, print_table, ratios, spread

TABLES = 1024
Rates = dict[str, list[float]]  # In each round, by name.


@dataclass(frozen=True)
class Comparison:
    work: str
    ours: Rates
    peers: Rates  # The fastest first.
    limits: Rates  # Of those of ours that have one.


def run(method: Method) -> list[Comparison]:
    size, steps = method.size, method.size(500)

    def compare(title: str, *sides: dict[str, Work]) -> Comparison:
        rates = iter(method.rates(*(work for side in sides for work in side.values())))
        return Comparison(title, *({name: next(rates) for name in side} for side in sides))

    def tables(observation: str) -> tuple[Work, Work]:
        env = wildsuit.make_tables(observation=observation)
        return ours.table_steps(observation, TABLES, steps), writing(env)

    def vector(env_id: str, **keywords: Any) -> tuple[Work, Work]:
        env = gymnasium.make(env_id, **keywords)
        return ours.vector_steps(env_id, TABLES, steps, **keywords), writing(env)

    def writing(env: Any) -> Work:
        return limits.writing(env.observation_space, env.action_space, TABLES, steps)

    with one_core():
        batches = {
            "make_vec, default keywords": vector(ours.CRAZY_EIGHTS),
            "make_vec, history": vector(ours.CRAZY_EIGHTS, observation="history"),
            "make_vec, compact": vector(ours.CRAZY_EIGHTS, observation="compact"),
            "make_tables, compact, copy=False": tables("compact"),
            "make_tables, summary, copy=False": tables("summary"),
        }
        uno, uno_limit = vector(ours.UNO)
        results = [
            compare(
                "Whole games, random v random, moves/s",
                {"evaluate": ours.whole_games(size(200_000))},
                {"OpenSpiel, all in C++": peers.open_spiel_whole_games(size(5000))},
                {},
            ),
            compare(
                f"Crazy Eights, at {TABLES:,} tables or one, steps/s",
                {name: work for name, (work, _) in batches.items()}
                | {"gymnasium.make, summary": ours.single_steps(ours.CRAZY_EIGHTS, size(80_000))},
                {
                    "OpenSpiel, NumPy observer": peers.open_spiel_steps(size(750)),
                    "OpenSpiel, observation_tensor()": peers.open_spiel_steps(size(350), True),
                },
                {name: limit for name, (_, limit) in batches.items()},
            ),
            compare(
                f"UNO, at {TABLES:,} tables, steps/s",
                {"make_vec, default keywords": uno},
                {"RLCard": peers.rlcard_steps(size(5000))},
                {"make_vec, default keywords": uno_limit},
            ),
        ]
    for result in results:
        _print(result)
    return results


def _print(result: Comparison) -> None:
    peer, fastest = next(iter(result.peers.items()))
    rows = []
    for name, rates in (result.ours | result.peers).items():
        limit = result.limits.get(name)
        bound = (spread(limit), spread(percents(rates, limit), "%")) if limit else ("", "")
        rows.append((name, spread(rates), spread(ratios(rates, fastest), "x"), *bound))
    print_table((result.work, "Rate", f"Against {peer}", "Limit", "Share of it"), rows)
