"""The coach on the full screen."""

from helpers import play, stacked
from screen_reading import go_through, in_event_loop, shown, until
from seating import costing, seated

from wildsuit.controller.analysis_board import AnalysisBoard
from wildsuit.controller.results import lifetime
from wildsuit.controller.reviews import counted_games
from wildsuit.envs.files.record import Record
from wildsuit.terminal.screens.app import PlayApp, ReplayApp


def a_win_in_hand():
    return stacked("crazy-eights", ["JH 5H", "5S 9S"], "4H", "KD")


@in_event_loop
async def test_a_mistake_is_shown_jumped_to_and_tried_again():
    controller = seated(play(a_win_in_hand(), "5H", "5S", "draw", "9S"))
    async with PlayApp(controller, pace=0).run_test() as pilot:
        await go_through(pilot, [("", "Step through"), ("v", "Try again")])
        for text in ("Blunder", "▼", "▲", "skill -", "Wins by force", "J♥, not 5♥"):
            assert text in shown(pilot.app)
        await go_through(
            pilot,
            [
                ("enter", "after move 0 of 4"),
                ("escape", "J♥, not 5♥"),
                ("g", "Your turn"),
                ("right enter", "You may move again"),
                ("enter", "Trying again: You went out"),
                ("n m", "J♥, not 5♥"),
                ("tab", "Every move was forced"),
                ("escape w", "simple never had a choice"),
            ],
        )
        await until(pilot, lambda: counted_games(print))
    (score,) = lifetime(print, counted_games(print)).values()
    assert (score.games, score.wins, len(score.costs)) == (1, 0, 1)


@in_event_loop
async def test_slight_mistakes_are_folded_away_until_they_are_asked_for(monkeypatch):
    game, review = costing(0.011, 0.2)
    monkeypatch.setattr(AnalysisBoard, "advance", lambda *_: review)
    async with ReplayApp(Record(game)).run_test() as pilot:
        await go_through(pilot, [("v", "1 slight mistake")])
        assert "Move 2, on" in shown(pilot.app) and "Inaccuracy" not in shown(pilot.app)
        await go_through(pilot, [("down enter", "Move 1, on")])


@in_event_loop
async def test_the_unseen_cards_and_taking_back():
    controller = seated(a_win_in_hand())
    async with PlayApp(controller, pace=0).run_test() as pilot:
        await go_through(
            pilot,
            [
                ("", "Your turn"),
                ("z", "Nothing was taken back"),
                ("i", "49 cards that you have not seen"),
                ("escape enter", "Nothing to play"),
                ("z", "game 1 (not in your results)"),
                ("h", "J♥: Wins by force"),
            ],
        )
    assert controller.game.history == []


@in_event_loop
async def test_two_wilds_that_name_one_suit_share_a_row():
    controller = seated(stacked("crazy-eights", ["8S 8D 4C", "5S 9S 9C"], "5H"))
    async with PlayApp(controller, pace=0).run_test() as pilot:
        await go_through(pilot, [("", "Your turn"), ("h", "8♦ or 8♠ for clubs")])


@in_event_loop
async def test_a_record_is_reviewed_and_tried_again_from_any_move():
    record = Record(play(a_win_in_hand(), "5H", "5S", "draw", "9S"), ("[b]Ann", "Bo"))
    async with ReplayApp(record).run_test() as pilot:
        await go_through(
            pilot,
            [
                ("end v", "Review, on what [b]Ann could see"),
                ("", "Blunder"),
                ("enter", "after move 0 of 4"),
                ("right g", "trying again"),
                ("m", "after move 1 of 4"),
            ],
        )
