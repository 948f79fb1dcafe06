"""The review names real mistakes, and only from what the player could see."""

import random

from helpers import play, scrambled, stacked
from seating import play_on, seated

from wildsuit.controller import coach
from wildsuit.envs.files.record import Record


def test_the_review_finds_a_win_that_was_thrown_away(wildsuit, tmp_path):
    # The Jack moves again, so playing it first wins on the spot. The 5 first leaves it stranded.
    game = play(stacked("crazy-eights", ["JH 5H", "5S 9S"], "4H", "KD"), "5H", "5S")
    Record(game, ("Ann", "Bo")).save(tmp_path / "game.json")
    _, out, _ = wildsuit("replay", "--review", tmp_path / "game.json")
    assert "Move 1, on 4H with hearts in force. Ann held 5H JH" in out
    assert "Played: 5H" in out
    assert "Better: JH, 100.0% to win" in out


def test_the_review_counts_slips_with_the_call():
    game = play(stacked("uno", ["r5 b9", "b1 b2"], "r1"), "r5")
    lines = coach.review_lines(game, [0], [], ["Ann", "Bo"])
    assert ["Move 1: a slip with the call cost Ann 2 cards."] in lines
    lines = coach.review_lines(game, [0], [], ["You", "Bo"])
    assert ["Move 1: a slip with the call cost you 2 cards."] in lines


def test_the_review_sees_what_the_player_saw_at_the_time():
    controller, then = seated(), []
    while not controller.game.over:
        game = controller.game
        if game.to_move == 0 and len(game.legal_moves()) > 1:
            then.append(scrambled(game, 0, random.Random(0)).view(0))
        play_on(controller, game.move_count + 1)
    decisions = coach.decisions(controller.game, [0])
    assert len(then) > 1
    assert [coach.hint(each.view) for each in decisions] == [coach.hint(view) for view in then]


def test_the_review_counts_a_missed_call_only_if_it_was_caught():
    for reply, slips in ("catch", ["Move 2: a slip with the call cost Ann 2 cards."]), ("r2", []):
        game = play(stacked("uno", ["r5 b9", "r2 b2"], "r1", uno_call="caught"), "r5", reply)
        assert [line[0] for line in coach.review_lines(game, [0], [], ["Ann", "Bo"])[2:]] == slips
