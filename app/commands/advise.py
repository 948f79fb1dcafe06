"""`wildsuit advise`."""

import argparse
import dataclasses
import json
import textwrap
from functools import partial
from typing import TYPE_CHECKING, Any

from wildsuit.envs.rules.changes import with_changes
from wildsuit.envs.rules.notation import parse_card, parse_cards, parse_kinds, parse_suit
from wildsuit.envs.utils.checks import at, one_of, whole_number

from .options import add_game_arguments, rules_from

if TYPE_CHECKING:
    from wildsuit.agents.search.advice import Advice
    from wildsuit.envs.game_state.view import View
    from wildsuit.envs.rules import Rules


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--hand", metavar="CARDS", help='your cards: "4D 8S KH"')
    add("--top", metavar="CARD", help="the top card")
    add("--suit", help="the suit in force, if the top card named one")
    add("--opponents", nargs="+", metavar="N", help="each opponent's cards, in playing order")
    add("--played", default="", metavar="CARDS", help="discards under the top card")
    add("--stock", type=int, metavar="N", help="the stock's size, if you know it")
    add("--pending", type=int, default=0, metavar="N", help="a penalty that waits for your answer")
    add("--drawn", metavar="CARD", help="the card of your hand that you have just drawn")
    add("--covered", metavar="SUIT", help="the suit that was in force under the top card")
    add(
        "--lacks",
        action="append",
        default=[],
        metavar="SEAT=WHAT",
        help="suits, ranks or cards that an opponent lacks, as in 1=hearts,Q; repeatable",
    )
    add("--follow", action="store_true", help="follow a whole game: type each move as it happens")
    add("--first", type=int, metavar="SEAT", help="with --follow: who is to move (default: 0, you)")
    add("--objective", default="win", metavar="win|points", help="default: win")
    add("--worlds", type=int, default=4000, metavar="N", help="deals to try (default: 4000)")
    add("--json", action="store_true", help="print JSON in place of a table")
    add_game_arguments(parser)


def run(args: argparse.Namespace) -> None:
    if args.follow:
        _follow(args)
        return
    if args.first is not None:
        raise ValueError("--first needs --follow: advice is for your own move")
    if missing := [name for name in ("hand", "top", "opponents") if getattr(args, name) is None]:
        raise ValueError(f"advise needs --{', --'.join(missing)}, or else --follow")
    view = _position(args, *_table(args))
    _advise(args, view, _as_understood(args, view))


def _table(args: argparse.Namespace) -> tuple["Rules", list[int] | None]:
    """The rules, and the opponents' hand sizes if a flag gives them."""
    from wildsuit.envs.files.rules_file import parse_assignments

    if args.opponents is None:
        rules = rules_from(args)
        stated = "hand_size" in parse_assignments(args.rule)
        return rules, [rules.hand_size] * (rules.players - 1) if stated else None
    sizes = " ".join(args.opponents).replace(",", " ").split()
    if not sizes or not all(size.isdecimal() and len(size) < 9 for size in sizes):
        raise ValueError(f"--opponents takes hand sizes such as 5 3, not {' '.join(sizes)[:40]!r}")
    rules = rules_from(args, players=len(sizes) + 1)
    if rules.players != len(sizes) + 1:
        raise ValueError(f"{rules.players} players need {rules.players - 1} sizes in --opponents")
    return rules, [int(size) for size in sizes]


def _position(args: argparse.Namespace, rules: "Rules", sizes: list[int] | None) -> "View":
    from wildsuit.envs.games.position import position

    if sizes is None:  # Everybody was dealt as many cards as the user.
        with at("hand"):
            dealt = len(parse_cards(rules.deck, args.hand)) - (args.drawn is not None)
        sizes = [max(dealt, 1)] * (rules.players - 1)
    names = ("hand", "top", "suit", "played", "stock", "pending", "drawn", "covered")
    facts = {name: getattr(args, name) for name in names}
    return position(rules, opponents=sizes, lacks=_lacks(args), **facts)


def _lacks(args: argparse.Namespace) -> dict[int, str]:
    lacks: dict[int, str] = {}
    for typed in args.lacks:
        seat, _, what = (part.strip() for part in typed.partition("="))
        if not (what and seat.isdecimal() and len(seat) < 9):
            raise ValueError(
                f"--lacks takes a seat and what it lacks, as in 1=hearts, not {typed[:40]!r}"
            )
        lacks[int(seat)] = f"{lacks.get(int(seat), '')},{what}"
    return lacks


def _as_understood(args: argparse.Namespace, view: "View") -> dict[str, Any]:
    """The position in our own spelling, under the names of `position`'s keywords."""
    deck = view.rules.deck
    return {
        "hand": list(view.hand),
        "top": view.top,
        "suit": deck.suit_names[view.suit or ""],
        "opponents": list(view.hand_sizes[1:]),
        "stock": view.stock_size,
        "played": parse_cards(deck, args.played),
        "pending": args.pending,
        "drawn": args.drawn and parse_card(deck, args.drawn),
        "covered": args.covered and deck.suit_names[parse_suit(deck, args.covered)],
        "lacks": {seat: parse_kinds(deck, typed) for seat, typed in _lacks(args).items()},
    }


def _print_position(rules: "Rules", facts: dict[str, Any]) -> None:
    lacks = [f"{seat}={','.join(kinds)}" for seat, kinds in facts["lacks"].items()]
    print(f"{with_changes(rules)}, {rules.players} players")
    for name, value in (facts | {"lacks": lacks}).items():
        if value or name == "stock":
            shown = " ".join(map(str, value)) if isinstance(value, list) else value
            print(f"  {name.capitalize():10} {shown}")
    print()


def _follow(args: argparse.Namespace) -> None:
    from wildsuit.agents.beliefs.beliefs import MAX_WORLDS
    from wildsuit.envs.games.real_table import RealTable
    from wildsuit.terminal.follow import Follower
    from wildsuit.terminal.line_io import LineIO, Quit

    # These would otherwise be refused only at the first choice, in the middle of a game.
    one_of("objective", args.objective, ("win", "points"))
    whole_number("worlds", args.worlds, 2, MAX_WORLDS)
    if args.json:
        raise ValueError("--json cannot go with --follow, which is a conversation")
    if args.first and (args.pending or args.drawn):
        raise ValueError("--pending and --drawn are about your own move, so leave out --first")
    io, table = LineIO(), _table(args)
    questions = {"hand": "Your hand:", "top": "The top card:"}
    asked = [name for name in questions if getattr(args, name) is None]
    while True:
        try:
            for name in asked:
                setattr(args, name, io.prompt(questions[name]))
            start = _position(args, *table)
            break
        except Quit:
            return
        except ValueError as error:
            if not asked:
                raise
            io.say(f"{error}.")
    real_table = RealTable(start, args.first or 0)
    _print_position(start.rules, _as_understood(args, start))
    Follower(real_table, io, partial(_advise, args)).run()


def _advise(args: argparse.Namespace, view: "View", position: dict[str, Any] | None = None) -> None:
    from wildsuit.agents.search.advice import advise

    ranked = advise(view, objective=args.objective, worlds=args.worlds, seed=args.seed or 0)
    if args.json:
        from wildsuit.agents.arena.text import json_heading

        moves = [dataclasses.asdict(advice) for advice in ranked]
        facts = {"rules": view.rules.as_dict(), "position": position, "moves": moves}
        print(json.dumps(json_heading("wildsuit advice", 1, view.rules) | facts))
    else:
        if position:
            _print_position(view.rules, position)
        _print_table(view, ranked, for_wins=args.objective.strip().casefold() == "win")


def _print_table(view: "View", ranked: list["Advice"], for_wins: bool) -> None:
    from rich.console import Console

    from wildsuit.agents.search.advice import rows
    from wildsuit.controller.coach import row_as_typed
    from wildsuit.envs.narration.words import plain

    console = Console(emoji=False, markup=False, highlight=False)
    moves = {plain(row_as_typed(view.rules.deck, row)): row[0] for row in rows(ranked)}
    width, style = max(map(len, ["Move", *moves])), ".1%" if for_wins else ".1f"
    console.print(f"{'Move':{width}}  {'Win chance':15}{'Points':14}Behind the best", style="bold")
    for move, advice in moves.items():
        sure = "proved" if advice.proved else f"+-{max(advice.win_margin, 0.001):.1%}"
        exact = not advice.points_margin
        points = (
            f"{advice.points:+.1f} {'' if exact else f'+-{max(advice.points_margin, 0.1):.1f}'}"
        )
        behind = f"{advice.loss:{style}}" + f" +-{advice.loss_margin:{style}}" * bool(
            advice.loss_margin
        )
        line = f"{move:{width}}  {f'{advice.win_chance:.1%} {sure}':15}{points:14}"
        console.print((line + behind * (advice is not ranked[0])).rstrip(), soft_wrap=True)
        reason = textwrap.fill(advice.reason, max(console.width - 2, 20), break_on_hyphens=False)
        console.print(textwrap.indent(reason, "  "), style="dim", soft_wrap=True)
    best, *others = moves
    close = [move for move in others if moves[move].loss <= moves[move].loss_margin]
    lays = ranked[0].move.partition(":")[0] not in ("draw", "pass", "challenge", "catch", "swap")
    order = f"Play {best}." if lays else f"{best.capitalize()}."
    print(order + (f" About as good: {', '.join(close)}." if close else ""))
