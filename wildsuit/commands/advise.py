"""`wildsuit advise`."""

import argparse
import dataclasses
import json
from typing import TYPE_CHECKING

from .options import add_game_arguments, rules_from

if TYPE_CHECKING:
    from wildsuit.agents.search.advice import Advice


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--hand", required=True, metavar="CARDS", help='your cards: "4D 8S KH"')
    parser.add_argument("--top", required=True, metavar="CARD", help="the top card")
    parser.add_argument("--suit", help="the suit in force, if the top card named one")
    parser.add_argument(
        "--opponents",
        required=True,
        nargs="+",
        metavar="N",
        help="how many cards each opponent holds, in playing order",
    )
    parser.add_argument("--played", default="", metavar="CARDS", help="discards under the top card")
    parser.add_argument("--stock", type=int, metavar="N", help="the stock's size, if you know it")
    parser.add_argument("--objective", default="win", metavar="win|points", help="default: win")
    parser.add_argument(
        "--worlds", type=int, default=4000, metavar="N", help="deals to try (default: 4000)"
    )
    parser.add_argument("--json", action="store_true", help="print JSON in place of a table")
    add_game_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from wildsuit.agents.search.advice import advise
    from wildsuit.envs.position import position

    sizes = " ".join(args.opponents).replace(",", " ").split()
    if not sizes or not all(size.isdecimal() and len(size) < 9 for size in sizes):
        raise ValueError(f"--opponents takes hand sizes such as 5 3, not {' '.join(sizes)[:40]!r}")
    rules = rules_from(args, players=len(sizes) + 1)
    if rules.players != len(sizes) + 1:
        raise ValueError(f"{rules.players} players need {rules.players - 1} sizes in --opponents")
    view = position(
        rules,
        hand=args.hand,
        top=args.top,
        suit=args.suit,
        opponents=[int(size) for size in sizes],
        played=args.played,
        stock=args.stock,
    )
    ranked = advise(view, objective=args.objective, worlds=args.worlds, seed=args.seed or 0)
    if args.json:
        from wildsuit.agents.arena.text import json_heading

        moves = [dataclasses.asdict(advice) for advice in ranked]
        print(json.dumps(json_heading("wildsuit advice", 1) | {"moves": moves}))
    else:
        _print_table(ranked, for_wins=args.objective.strip().casefold() == "win")


def _print_table(ranked: list["Advice"], for_wins: bool) -> None:
    from rich.console import Console
    from rich.table import Table

    table = Table("Move", "Win chance", "Points", "Behind the best", box=None, pad_edge=False)
    style = ".1%" if for_wins else ".1f"
    for advice in ranked:
        behind = f"{advice.loss:{style}} +-{advice.loss_margin:{style}}"
        table.add_row(
            advice.move,
            f"{advice.win_chance:.1%} +-{advice.win_margin:.1%}",
            f"{advice.points:+.1f} +-{advice.points_margin:.1f}",
            "" if advice is ranked[0] else behind,
        )
    Console(emoji=False, markup=False, highlight=False).print(table)
    close = [advice.move for advice in ranked[1:] if advice.loss <= advice.loss_margin]
    best = ranked[0].move
    order = f"{best.capitalize()}." if best in ("draw", "pass", "challenge") else f"Play {best}."
    print(order + (f" About as good: {', '.join(close)}." if close else ""))
