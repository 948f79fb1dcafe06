"""`wildsuit replay`."""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from wildsuit.terminal import display

if TYPE_CHECKING:
    from wildsuit.controller.analysis_board import AnalysisBoard
    from wildsuit.envs.files.record import Record


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a record, as `play --record` writes")
    task = parser.add_mutually_exclusive_group()
    task.add_argument("--review", action="store_true", help="print the game, and every mistake")
    task.add_argument(
        "--html",
        nargs="?",
        const=True,
        metavar="OUT.html",
        help="write the game and its review as one web page (default: beside the record)",
    )
    task.add_argument(
        "--try", dest="retry", type=int, metavar="MOVE", help="play on from just before this move"
    )
    parser.add_argument(
        "--seat", type=int, metavar="N", help="whom to review, counted from 0 (default: everyone)"
    )
    display.add_display_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from wildsuit.controller.analysis_board import AnalysisBoard
    from wildsuit.controller.controller import Controller
    from wildsuit.controller.lineup import record_names
    from wildsuit.envs.files.record import Record
    from wildsuit.envs.utils.checks import whole_number

    record = Record.load(args.file)
    last_seat = record.game.players - 1
    seats = None if args.seat is None else [whole_number("--seat", args.seat, 0, last_seat)]
    board = AnalysisBoard(record.game, record_names(record), seats)
    if args.html is not None:
        _write_page(record, board, Path(args.file), args.html)
        return
    retry = None if args.retry is None else Controller.of_retry(board, args.retry, args.seat)
    if display.wants_full_screen(args) and not args.review:
        from wildsuit.terminal.screens.app import ReplayApp

        ReplayApp(record, board, retry, **display.appearance_from(args)).run_to_the_end()
        return

    from wildsuit.terminal.lines import LineGame, show_record, show_review

    io = display.line_io_from(args)
    if retry:
        LineGame(retry, io).run()
        return
    if seats and not args.review:
        raise ValueError("--seat says whom to review, so it needs --review, --html or --try")
    show_record(io, record)
    if args.review:
        show_review(io, board)


def _write_page(record: "Record", board: "AnalysisBoard", source: Path, given: str | bool) -> None:
    from wildsuit.envs.files.outputs import PAGE, require_outputs
    from wildsuit.envs.utils.messages import printable

    name = given if isinstance(given, str) else str(source.with_suffix(".html"))
    require_outputs({"--html": (name, PAGE)}, inputs=[source])
    reviews = []
    for seat in board.seats:
        print(f"Reviewing {board.names[seat]}...", file=sys.stderr, flush=True)
        reviews.append(board.review(seat))
    PAGE.write(name, record.to_html(reviews))
    print(printable(f"Wrote {name}"))
