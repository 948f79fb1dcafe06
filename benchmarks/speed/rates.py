"""Two players on one core: the median, and in brackets the least and the most of the rounds.

A step yields an observation and a mask. Ours are the learner's only, and include the moves of the
default opponent; the peers count every seat's. Actions are recorded beforehand, so no policy is
timed. The rules differ: OpenSpiel has no special cards, lets a player draw at will, and counts
naming a suit as a move of its own. RLCard's observation has only the hand and the top card.
OpenSpiel is stepped from Python in two ways: its fastest, and that of its own `rl_environment`.
"""

from dataclasses import dataclass

from . import ours, peers
from .method import Method, one_core, print_table, ratios, spread

TABLES = 1024


@dataclass(frozen=True)
class Comparison:
    """The rate in each round: ours, and each peer's by its name."""

    work: str
    ours: list[float]
    peers: dict[str, list[float]]


def run(method: Method) -> list[Comparison]:
    size, results = method.size, []
    with one_core():
        open_spiel = {
            "OpenSpiel, NumPy observer": peers.open_spiel_steps(size(1500)),
            "OpenSpiel, observation_tensor()": peers.open_spiel_steps(size(700), as_list=True),
        }
        contests = {
            "evaluate, random v random, moves/s": (
                ours.whole_games(size(400_000)),
                {"OpenSpiel, all in C++": peers.open_spiel_whole_games(size(10_000))},
            ),
            f"make_vec, {TABLES:,} tables of Crazy Eights, steps/s": (
                ours.vector_steps(ours.CRAZY_EIGHTS, TABLES, size(2000)),
                open_spiel,
            ),
            f"make_vec, {TABLES:,} tables of UNO, steps/s": (
                ours.vector_steps(ours.UNO, TABLES, size(2000)),
                {"RLCard": peers.rlcard_steps(size(20_000))},
            ),
            "gymnasium.make, one table of Crazy Eights, steps/s": (
                ours.single_steps(ours.CRAZY_EIGHTS, size(200_000)),
                open_spiel,
            ),
        }
        for label, (our_work, rivals) in contests.items():
            our_rates, *theirs = method.rates(our_work, *rivals.values())
            results.append(Comparison(label, our_rates, dict(zip(rivals, theirs, strict=True))))
    rows = [
        (each.work, spread(each.ours), peer, spread(rates), spread(ratios(each.ours, rates), "x"))
        for each in results
        for peer, rates in each.peers.items()
    ]
    print_table(("Work", "wildsuit", "Peer", "Its rate", "Ratio"), rows)
    return results
