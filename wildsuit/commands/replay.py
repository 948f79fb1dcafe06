"""`wildsuit replay`."""

import argparse

from wildsuit.terminal import display


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a record, as `play --record` writes")
    parser.add_argument(
        "--review", action="store_true", help="print the game, and then the moves that cost most"
    )
    display.add_display_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from wildsuit.envs.files.record import Record

    record = Record.load(args.file)
    if display.wants_full_screen(args) and not args.review:
        from wildsuit.terminal.screens.app import ReplayApp

        ReplayApp(record, **display.appearance_from(args)).run_to_the_end()
        return

    from wildsuit.controller.lineup import record_names
    from wildsuit.terminal.lines import show_record, show_review

    io = display.line_io_from(args)
    show_record(io, record)
    if args.review:
        io.say()
        show_review(io, record.game, range(record.game.players), record_names(record))
