"""`wildsuit play`."""

import argparse
import gc
import warnings
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from wildsuit.terminal import display
from wildsuit.terminal.display import DEFAULT_PACE, SLOWEST_PACE

from . import options

if TYPE_CHECKING:
    from wildsuit.controller.controller import Controller
    from wildsuit.controller.lineup import Lineup
    from wildsuit.terminal.line_io import LineIO

_TASKS = {
    "--continue": "go on with the game that you left last",
    "--games": "list your games, to continue, review or export one",
    "--practice": "solve your own mistakes as puzzles; --human NAME keeps to one person's",
    "--results": "print your lifetime results, and which decisions cost you most",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_game_arguments(parser)
    table = parser.add_argument_group("the table")
    table.add_argument(
        "--opponent",
        action="append",
        default=[],
        metavar="AGENT",
        help=f"{options.AGENT_HELP}, or the name of a run that you trained lately; repeatable "
        "(default: expert, but beginner in a first game)",
    )
    people = table.add_mutually_exclusive_group()
    people.add_argument(
        "--human", action="append", default=[], metavar="NAME", help="a person; repeatable"
    )
    people.add_argument("--watch", action="store_true", help="only bots play")
    table.add_argument("--to", type=int, metavar="POINTS", help="play a match to this tally")
    table.add_argument(
        "--pace",
        type=float,
        metavar="SECONDS",
        help=f"the wait before a bot's move (default: {DEFAULT_PACE}, and 0 in a pipe)",
    )
    files = parser.add_argument_group("files")
    task = files.add_mutually_exclusive_group()
    for flag, what in _TASKS.items():
        task.add_argument(flag, dest="task", action="store_const", const=flag, help=what)
    files.add_argument("--record", metavar="FILE", help="record the game, for `wildsuit replay`")
    display.add_display_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from wildsuit.controller import own_bots
    from wildsuit.envs.files.outputs import RECORD, require_outputs
    from wildsuit.envs.utils.checks import real_number

    gc.set_threshold(50_000)  # Imports make no garbage; not looking for any starts 10% sooner.
    _refuse_unused_flags(args)
    io = display.line_io_from(args)
    if args.task == "--results":
        from wildsuit.controller.progress import report

        io.say_all(report(_complain))
        return
    usual_pace = DEFAULT_PACE if io.interactive else 0
    pace = real_number("--pace", usual_pace if args.pace is None else args.pace, 0, SLOWEST_PACE)
    if args.opponent:
        own = own_bots.recent(_complain)
        args.opponent = [own_bots.agent_for(typed, own) for typed in args.opponent]
    if args.record is not None:
        inputs = filter(None, (args.rules, *args.opponent))
        require_outputs({"--record": (args.record, RECORD)}, inputs)
        args.record = Path(args.record)
    (_on_the_full_screen if display.wants_full_screen(args) else _line_by_line)(args, io, pace)


def _refuse_unused_flags(args: argparse.Namespace) -> None:
    for_play = args.opponent or options.flags_given(args, ("pace", "record"))
    if args.task == "--results" and (for_play or args.human or _sets_up_a_match(args)):
        raise ValueError("--results prints all of your results, and takes no game or players")
    if args.task == "--practice" and (for_play or _sets_up_a_match(args)):
        raise ValueError("--practice has the positions of your own games, and takes only --human")
    if args.task in ("--continue", "--games") and (args.human or _sets_up_a_match(args)):
        raise ValueError(f"{args.task} takes the rules, the players and the seed from the save")


def _sets_up_a_match(args: argparse.Namespace) -> bool:
    numbers_given = args.to is not None or args.seed is not None
    return bool(options.names_a_game(args) or args.watch or numbers_given)


def _on_the_full_screen(args: argparse.Namespace, io: "LineIO", pace: float) -> None:
    from wildsuit.terminal.screens.app import PlayApp

    names_a_table = args.opponent or args.human or _sets_up_a_match(args)
    at_a_table = args.task == "--continue" if args.task else names_a_table
    app = PlayApp(
        _open_match(args, io) if at_a_table else None,
        record=args.record,
        pace=pace,
        named=args.opponent,
        **display.appearance_from(args),
    )
    if args.task == "--games":
        app.first = app.action_games
    elif args.task == "--practice":
        app.first = partial(app.action_practice, args.human)
    try:
        app.run_to_the_end()
    finally:
        io.say_all(app.leave())


def _line_by_line(args: argparse.Namespace, io: "LineIO", pace: float) -> None:
    from wildsuit.controller import own_bots, saves
    from wildsuit.controller.controller import Controller
    from wildsuit.terminal.line_games import browse
    from wildsuit.terminal.line_practice import practise
    from wildsuit.terminal.lines import LineGame

    if args.task == "--practice":
        practise(io, _complain, args.human)
    elif args.task == "--games":
        go_on = partial(Controller.of_save, named=args.opponent, record=args.record)
        browse(io, _complain, go_on, pace)
    else:
        if io.interactive and not args.task:  # What the menu would show.
            if not args.opponent and (own := own_bots.recent(_complain)):
                io.say(f"Your own bots, for --opponent: {', '.join(own)}")
            if waiting := len(saves.unfinished()):
                io.say(f"Unfinished games, for --games or --continue: {waiting:,}")
        LineGame(_open_match(args, io), io, pace).run()


def _open_match(args: argparse.Namespace, io: "LineIO") -> "Controller":
    from wildsuit.controller.controller import Controller
    from wildsuit.controller.first_game import usual_bot
    from wildsuit.controller.lineup import DEFAULT_BOT
    from wildsuit.controller.saves import claim_latest
    from wildsuit.controller.seated_match import SeatedMatch

    if args.task == "--continue":
        if not (saved := claim_latest(_complain)):
            raise ValueError("there is no saved game to continue")
        return Controller(saved[0], file=saved[1], named=args.opponent, record=args.record)
    # A script in a pipe, or a seed, must get the same game whatever has been played before.
    personal = io.interactive and args.seed is None and not args.watch
    lineup = _lineup_from(args, usual_bot() if personal else DEFAULT_BOT)
    return Controller(SeatedMatch.start(lineup, args.seed), record=args.record)


def _lineup_from(args: argparse.Namespace, usual_bot: str) -> "Lineup":
    from wildsuit.controller.lineup import Lineup, fill_seats
    from wildsuit.envs.games.match import MAX_TARGET
    from wildsuit.envs.narration.words import YOU
    from wildsuit.envs.utils.checks import whole_number

    if args.to is not None:
        whole_number("--to", args.to, 1, MAX_TARGET)
    people = [] if args.watch else args.human or [YOU]
    rules, named = options.rules_from(args), len(people) + len(args.opponent)
    if named > rules.players:
        rules = options.rules_from(args, players=named)
    return Lineup(rules, fill_seats(people, args.opponent, rules.players, usual_bot), args.to)


def _complain(message: str) -> None:
    warnings.warn(message, stacklevel=2)
