"""Kill `wildsuit play` at random moments, and check each time that the match goes on.

    python benchmarks/soak_play.py --kills 20

A script plays one long UNO match through a pipe as fast as the game will answer, so that many
kills land while a file is being written. Every fifth lands while the game is starting.
"""

import argparse
import os
import random
import re
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import IO
from unittest import mock

from wildsuit.controller.results import lifetime
from wildsuit.controller.saves import claim_latest
from wildsuit.controller.seated_match import SeatedMatch
from wildsuit.controller.stored import FOLDER_VARIABLE

PLAY = [sys.executable, "-m", "wildsuit", "play", "--no-pictures"]
NEW_MATCH = ["--game", "uno", "--players", "3", "--opponent", "simple", "--to", "1000000"]
LONGEST_PLAY, LONGEST_START = 0.5, 1.5  # Seconds before a kill.


@dataclass
class Progress:
    """What the player has seen accepted, and so must never lose."""

    game: int = 1
    moves: list[str] = field(default_factory=list)  # The player's own, in this game.


def soak(kills: int, seed: int) -> SeatedMatch:
    """Raises `AssertionError` if anything is lost. Gives the match as it stands in the end."""
    rng, seen = random.Random(seed), Progress()
    with (
        tempfile.TemporaryDirectory() as data,
        mock.patch.dict(os.environ, {FOLDER_VARIABLE: data}),
    ):
        for kill in range(kills):
            flags = ["--continue"] if kill else [*NEW_MATCH, "--seed", str(seed)]
            at_start = kill % 5 == 4
            delay = rng.uniform(0, LONGEST_START if at_start else LONGEST_PLAY)
            play_until_killed(flags, seen, delay, at_start)
            seated_match = saved_match()
            assert seated_match.number >= seen.game, f"kill {kill + 1} lost a whole game"
            # Passes are left out, since most are made for the player and never typed.
            saved = [t.text for t in seated_match.game.history if t.seat == 0 and t.move != "pass"]
            if seated_match.number == seen.game:
                assert saved[: len(seen.moves)] == seen.moves, f"kill {kill + 1} lost moves"
            # Results are written just before the save, so they may be one game ahead of it.
            counted = sum(score.games for score in lifetime(refuse).values())
            assert counted - len(seated_match.match.outcomes) in (0, 1), (
                f"kill {kill + 1} miscounted results"
            )
            seen = Progress(seated_match.number, saved)
        last = subprocess.run([*PLAY, "--continue"], input="quit\n", capture_output=True, text=True)
        assert last.returncode == 0 and f"Game {seated_match.number}" in last.stdout, last.stderr
    return seated_match


def play_until_killed(flags: list[str], seen: Progress, delay: float, at_start: bool) -> None:
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen([*PLAY, *flags], **pipes) as game:
        killer, sent = threading.Timer(delay, game.kill), None
        if at_start:
            killer.start()
        for question in questions(game.stdout):
            assert "No move made" not in question, question
            if sent == "yes":
                seen.game, seen.moves = seen.game + 1, []
            elif sent not in (None, "pass"):
                seen.moves.append(sent)
            elif not (sent or at_start):
                killer.start()
            sent = answer_to(question)
            with suppress(OSError):  # The kill may come first.
                game.stdin.write(f"{sent}\n".encode())
    assert game.returncode not in (0, 2), "the game ended by itself"
    assert sent or at_start, "the game never asked for a move"


def questions(output: IO[bytes]) -> Iterator[str]:
    """All that the game prints, in pieces that each end with a prompt."""
    text = ""
    while chunk := output.read(4096):
        text += chunk.decode(errors="replace")
        if text.endswith(("Your move: ", "rules) ")):
            yield text
            text = ""


def answer_to(question: str) -> str:
    if "Play again?" in question:
        return "yes"
    move = re.findall(r"You may: ([\w-]+)", question)[-1]
    suit = ":red" if move in ("wild", "draw4") else ""
    return move + suit + (" uno" if "Add uno" in question else "")


def saved_match() -> SeatedMatch:
    found = claim_latest(refuse)
    assert found, "there is no saved game, or it is still locked"
    found[1].release()
    return found[0]


def refuse(damage: str) -> None:
    raise AssertionError(damage)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    if args.kills < 1:
        parser.error("--kills must be at least 1")
    print(f"Nothing was lost in {args.kills} kills: {soak(args.kills, args.seed).summary}.")
