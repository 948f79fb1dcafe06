"""Play a few moves of a seeded game on the real table, and save the screen as table.svg.

python docs/screenshot.py
"""

import asyncio
import itertools
import os
import re
import tempfile
from pathlib import Path

from wildsuit import View, load_agent, make_rules
from wildsuit.controller.controller import Controller, choices
from wildsuit.controller.lineup import Lineup, fill_seats
from wildsuit.controller.seated_match import SeatedMatch
from wildsuit.controller.stored import FOLDER_VARIABLE
from wildsuit.envs.narration.words import YOU
from wildsuit.terminal.screens.app import PlayApp

SIZE = (103, 30)
# At this size these fonts fill Rich's cells, also in a viewer that does not stretch text.
FONT = 'font-family: "DejaVu Sans Mono", Menlo, Consolas, monospace; font-size: 20.26px'


def worth_a_picture(view: View) -> bool:
    colours = {view.rules.deck.card(card).suit for card in view.hand}
    return view.move_count > 6 and len(colours) == 5 and len(choices(view)) > 3


def match_in_progress(seed: int) -> Controller | None:
    """A match after its first game with the player to move, if it has a moment worth showing."""
    rules = make_rules("uno-classic", players=3)
    lineup = Lineup(rules, fill_seats([YOU], ["heuristic", "simple"], rules.players), target=500)
    controller = Controller(SeatedMatch.start(lineup, seed))
    stand_in = load_agent("simple", rules, seed=seed)
    while not controller.match.over:
        game = controller.game
        if game.over:
            controller.deal_again()
        elif controller.bot_to_move:
            controller.play(controller.bots_choice()())
        elif controller.seated_match.number > 1 and worth_a_picture(controller.movers_view()):
            return controller
        else:
            controller.play(stand_in.choose(controller.movers_view()))
    return None


async def screenshot() -> str:
    app = PlayApp(next(filter(None, map(match_in_progress, itertools.count()))), pace=0)
    async with app.run_test(size=SIZE) as pilot:
        while "Quit" not in (picture := app.export_screenshot(simplify=True)):  # It is drawn last.
            await pilot.pause()
    app.leave()
    return picture


def with_local_fonts(picture: str) -> str:
    """Rich's picture would fetch its font from the network."""
    picture = re.sub(r"\s*@font-face \{.*?\}", "", picture, flags=re.DOTALL)
    picture = re.sub(r"font-family: Fira Code[^;]*;\s*font-size: 20px", FONT, picture)
    return picture.replace("<svg ", '<svg xml:space="preserve" ', 1)


if __name__ == "__main__":
    os.environ.pop("NO_COLOR", None)
    with tempfile.TemporaryDirectory() as data:
        os.environ[FOLDER_VARIABLE] = data
        picture = with_local_fonts(asyncio.run(screenshot()))
    Path(__file__).with_name("table.svg").write_text(picture, "utf-8")
