"""Your games, line by line."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from wildsuit.controller import your_games
from wildsuit.controller.controller import Controller
from wildsuit.controller.your_games import YourGame
from wildsuit.envs.files.record import Record
from wildsuit.envs.utils.checks import quoted
from wildsuit.envs.utils.messages import cause_of

from .line_io import LineIO, Quit
from .lines import LineGame, show_record, show_review, try_again

_AT_ONCE = 10
_VERBS = ("continue", "review", "show", "try", "export", "discard")
_HOW = f"Type {', '.join(_VERBS[:-1])} or {_VERBS[-1]} and a number, or more, or quit."


def browse(
    io: LineIO, complain: Callable[[str], object], go_on: Callable[[Path], Controller], pace: float
) -> None:
    """List the games and do what is asked, until the player leaves or continues one."""
    rest, games = your_games.listed(complain), list[YourGame]()

    def list_more() -> bool:
        more = list(islice(rest, _AT_ONCE))
        for number, game in enumerate(more, len(games) + 1):
            io.say(f"{number:3}. {game.when}  {game.state} {game.summary}")
        games.extend(more)
        return bool(more)

    if not list_more():
        io.say(your_games.NO_GAMES)
        return
    io.say(_HOW)
    controller = None
    with suppress(Quit):
        while not controller:
            if (typed := io.prompt("Which game?").casefold()) == "more":
                if not list_more():
                    io.say("There are no more.")
            elif not (asked := _read(typed, games)):
                io.say(f"{quoted(typed)} names no game from 1 to {len(games)}. {_HOW}")
            elif asked[0] == "discard" and "discard" not in typed:
                io.say("That would delete it for good, so type discard in full.")
            else:
                try:
                    controller = _do(*asked, io, go_on, pace)
                except BrokenPipeError:
                    raise
                except (OSError, ValueError) as error:
                    io.say(f"Cannot {asked[0]} it: {cause_of(error)}.")
        LineGame(controller, io, pace).run()


def _read(typed: str, games: Sequence[YourGame]) -> tuple[str, YourGame] | None:
    """A verb, or its start, and a game. A number alone continues or reviews."""
    found = re.fullmatch(r"([a-z]*) *([0-9]{1,6})", typed)
    if not (found and 1 <= int(found[2]) <= len(games)):
        return None
    game = games[int(found[2]) - 1]
    start = found[1] or ("review" if game.finished else "continue")
    return next(((verb, game) for verb in _VERBS if verb.startswith(start)), None)


def _do(
    verb: str, game: YourGame, io: LineIO, go_on: Callable[[Path], Controller], pace: float
) -> Controller | None:
    if verb == "continue":
        return go_on(game.save())
    if verb == "review":
        show_review(io, game.board)
        game.review()
    elif verb == "show":
        show_record(io, Record(game.board.game, tuple(game.board.names)))
    elif verb == "try":
        try_again(io, game.board, pace)
    elif verb == "export":
        io.say(game.export())
    else:
        game.discard()
        io.say("It is discarded.")
    return None
