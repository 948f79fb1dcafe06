"""How long does a review take? Prints seconds of one core, for one seat of two-player games.

    python benchmarks/review_time.py

`heuristic` is reviewed, against `trained`.
"""

import argparse
import statistics
import time

import wildsuit


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=20)
    games = parser.parse_args().games
    wildsuit.advise(wildsuit.Game(seed=0).view(0), worlds=2)  # Loads the machine code.
    for name in ("crazy-eights", "uno"):
        agents = [wildsuit.load_agent(agent, name, seed=0) for agent in ("heuristic", "trained")]
        taken = []
        for seed in range(games):
            game = wildsuit.Game(name, seed=seed)
            while (seat := game.to_move) is not None:
                game.play(agents[seat].choose(game.view(seat)))
            began = time.process_time()
            wildsuit.review(game, 0)
            taken.append((time.process_time() - began, game.move_count))
        seconds, (longest, moves) = [each for each, _ in taken], max(taken)
        print(
            f"{name}: median {statistics.median(seconds):.1f} s, {sum(s < 3 for s in seconds)} of "
            f"{games} under 3 s, longest {longest:.1f} s for a game of {moves} moves",
            flush=True,
        )


if __name__ == "__main__":
    main()
