"""The strength of the built-in agents, as docs/bots.md reports it.

python -m benchmarks.ladder [--only TEXT] [--workers N]
"""

import argparse
import time

import wildsuit

SEED = 2027  # Training, validation and the tuning of the search use other deals.
TABLES = [("crazy-eights", 2), ("uno", 2), ("uno", 4)]
QUICK_GAMES = 60_000
SEARCH_GAMES = {2: 4_000, 4: 1_600}  # By the number of players. `diagnose` makes few go far.
QUICK_PAIRS = [
    ("simple", "random"),
    ("heuristic", "simple"),
    ("trained", "simple"),
    ("trained", "heuristic"),
]
MATCHES = [
    *[(*pair, *table, QUICK_GAMES) for table in TABLES for pair in QUICK_PAIRS],
    *[("trained", "heuristic", "uno", players, QUICK_GAMES) for players in (3, 6, 10)],
]


def decision_milliseconds(agent: str, game: str, players: int, games: int = 30) -> float:
    """The agent's mean processor time for a move at which it has a choice, against itself."""
    player, seconds, decisions = (
        wildsuit.load_agent(agent, game, seed=SEED, players=players),
        0.0,
        0,
    )
    wildsuit.evaluate(player, "random", game, players=players, games=8)  # Loads the compiled code.
    for number in range(games):
        table = wildsuit.Game(game, seed=number, players=players)
        while table.to_move is not None:
            view, start = table.view(table.to_move), time.process_time()
            move = player.choose(view)
            seconds += time.process_time() - start
            decisions += len(view.legal_actions()) > 1
            table.play(move)
    return 1000 * seconds / decisions


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help='the rows that contain this, as in "uno 4"')
    parser.add_argument("--workers", type=int, default=1)
    args = parser.parse_args()
    for agent, opponent, game, players, games in MATCHES:
        if args.only in (title := f"{agent} v {opponent}, {game} {players}:"):
            result = wildsuit.evaluate(
                agent, opponent, game, players=players, games=games, seed=SEED, workers=args.workers
            )
            wins = "{:.2%} ({:.2%} to {:.2%})".format(result.win_rate, *result.win_rate_ci)
            points = "{:+.2f} ({:+.2f} to {:+.2f})".format(result.points, *result.points_ci)
            print(f"{title} {wins}, {points} points, {result.games:,} games", flush=True)
    for game, players in TABLES:
        if args.only in (title := f"expert v trained, {game} {players}:"):
            games = SEARCH_GAMES[players]
            found = wildsuit.diagnose("expert", game, players=players, games=games, seed=SEED)
            wins = "{:.2%} ({:.2%} to {:.2%})".format(found.win_rate, *found.win_rate_ci)
            print(f"{title} {wins}, {found.plain_win_rate:.2%} of {games:,} games", flush=True)
        if args.only in (title := f"expert's time, {game} {players}:"):
            print(f"{title} {decision_milliseconds('expert', game, players):.1f} ms a decision")


if __name__ == "__main__":
    main()
