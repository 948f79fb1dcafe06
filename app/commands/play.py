"""`wildsuit play`."""

import argparse
import gc
import warnings
from pathlib import Path
from typing import TYPE_CHECKING

from wildsuit.terminal import display
from wildsuit.terminal.display import DEFAULT_PACE, SLOWEST_PACE

from . import options

if TYPE_CHECKING:
    from wildsuit.controller.controller import Controller
    from wildsuit.controller.lineup import Lineup
    from wildsuit.controller.seated_match import SeatedMatch
    from wildsuit.terminal.line_io import LineIO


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
    files.add_argument(
        "--continue", dest="resume", action="store_true", help="go on with the last saved game"
    )
    files.add_argument("--record", metavar="FILE", help="record the game, for `wildsuit replay`")
    files.add_argument("--results", action="store_true", help="print your lifetime results")
    display.add_display_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from wildsuit.controller import own_bots
    from wildsuit.controller.results import lifetime, result_lines
    from wildsuit.envs.files.outputs import RECORD, require_outputs
    from wildsuit.envs.utils.checks import real_number
    from wildsuit.terminal.line_io import Quit

    gc.set_threshold(50_000)  # Imports make no garbage; not looking for any starts 10% sooner.
    io = display.line_io_from(args)
    if args.results:
        for_play = options.flags_given(args, ("pace", "record"))
        if args.resume or args.opponent or for_play or _sets_up_a_match(args):
            raise ValueError("--results prints all of your results, and takes no game or players")
        io.say_all(result_lines(lifetime(_complain)))
        return
    usual_pace = DEFAULT_PACE if io.interactive else 0
    pace = real_number("--pace", usual_pace if args.pace is None else args.pace, 0, SLOWEST_PACE)
    full_screen = display.wants_full_screen(args)
    if args.opponent or (io.interactive and not (full_screen or args.resume)):
        own = own_bots.recent(_complain)
        if own and not args.opponent:
            io.say(f"Your own bots, for --opponent: {', '.join(own)}")
        args.opponent = [own_bots.agent_for(typed, own) for typed in args.opponent]
    if args.record is not None:
        inputs = filter(None, (args.rules, *args.opponent))
        require_outputs({"--record": (args.record, RECORD)}, inputs)
        args.record = Path(args.record)
    shows_menu = full_screen and not (args.resume or args.opponent or _sets_up_a_match(args))
    try:
        controller = None if shows_menu else _open_match(args, io)
    except Quit:
        return

    if controller and not full_screen:
        from wildsuit.terminal.lines import LineGame

        LineGame(controller, io, pace).run()
        return

    from wildsuit.terminal.screens.app import PlayApp

    app = PlayApp(controller, record=args.record, pace=pace, **display.appearance_from(args))
    try:
        app.run_to_the_end()
    finally:
        io.say_all(app.leave())


def _sets_up_a_match(args: argparse.Namespace) -> bool:
    numbers_given = args.to is not None or args.seed is not None
    return bool(options.names_a_game(args) or args.human or args.watch or numbers_given)


def _open_match(args: argparse.Namespace, io: "LineIO") -> "Controller":
    from wildsuit.controller.controller import Controller
    from wildsuit.controller.first_game import EASY_BOT, usual_bot
    from wildsuit.controller.lineup import DEFAULT_BOT
    from wildsuit.controller.saves import claim_latest
    from wildsuit.controller.seated_match import SeatedMatch

    if args.resume:
        if _sets_up_a_match(args):
            raise ValueError("--continue takes the rules, the players and the seed from the save")
        if not (saved := claim_latest(_complain)):
            raise ValueError("there is no saved game to continue")
        return Controller(saved[0], file=saved[1], named=args.opponent, record=args.record)

    # A script in a pipe, or a seed, must get the same game whatever has been played before.
    personal = io.interactive and args.seed is None
    lineup = _lineup_from(args, usual_bot() if personal and not args.watch else DEFAULT_BOT)
    if personal:
        # The same flags brought another opponent while the player was new.
        alike = [_lineup_from(args, bot) for bot in (EASY_BOT, DEFAULT_BOT)]
        only = alike if args.opponent or _sets_up_a_match(args) else []
        if saved := claim_latest(_complain, only):
            seated_match, file = saved
            answer = _ask_to_continue(seated_match, args, io)
            if answer == "yes":
                return Controller(seated_match, file=file, named=args.opponent, record=args.record)
            if answer == "discard":
                file.delete()
            file.release()
    return Controller(SeatedMatch.start(lineup, args.seed), record=args.record)


def _ask_to_continue(seated_match: "SeatedMatch", args: argparse.Namespace, io: "LineIO") -> str:
    """Ask whether to continue: `yes`, `no` or `discard`."""
    from wildsuit.terminal.line_io import Quit

    if not display.wants_full_screen(args):
        io.say(f"There is a saved game: {seated_match.summary}.")
        return io.pick("Continue it?", ["yes", "no", "discard"])

    from wildsuit.terminal.screens.app import ContinueApp

    if answer := ContinueApp(seated_match, **display.appearance_from(args)).run_to_the_end():
        return answer
    raise Quit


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
