"""`wildsuit advise` with all that a real table can tell it, once or move by move."""

import json

import pytest

QUICK = ("advise", "--worlds", 30)


def moves_in(out):
    return {each["move"]: each for each in json.loads(out)["moves"]}


def test_a_penalty_a_drawn_card_and_lacks_can_be_stated(wildsuit):
    uno = (*QUICK, "--game", "uno", "--hand", "r5 b+2 g3", "--opponents", 3, "--json")
    stacked = wildsuit(*uno, "--top", "r+2", "--rule", "stacking=true", "--pending", 2)
    assert set(moves_in(stacked[1])) == {"blue-draw2", "draw"}
    assert set(moves_in(wildsuit(*uno, "--top", "g5", "--drawn", "r5")[1])) == {"red-5", "pass"}
    draw4 = ("--top", "+4 red", "--rule", "draw4=challenge", "--pending", 4, "--covered", "blue")
    honest = moves_in(wildsuit(*uno, *draw4, "--lacks", "1=blue", "--lacks", " 1 = 5,7")[1])
    assert "a bluff in 0% of" in honest["challenge"]["reason"]


def test_the_table_says_what_is_proved_and_why(wildsuit):
    _, out, _ = wildsuit(*QUICK, "--hand", "JC 4C", "--top", "9C", "--opponents", 1)
    assert "100.0% proved" in out and "Wins by force: nobody can stop 4C." in out
    _, out, _ = wildsuit(*QUICK, "--hand", "8C 8S 4D", "--top", "9C", "--opponents", 4)
    assert sum(line.startswith("8C:") and " or 8S:" in line for line in out.splitlines()) == 1
    assert "(or any suit)" in out


@pytest.mark.parametrize(
    "flags, cause",
    [
        (["--lacks", "hearts"], "--lacks takes a seat"),
        (["--lacks", "2=hearts"], "lacks"),
        (["--pending", "2"], "pending needs"),
        (["--first", "1"], "--first needs --follow"),
        (["--follow", "--first", "2"], "first"),
        (["--follow", "--json"], "--json"),
        (["--follow", "--objective", "fun"], "objective"),
    ],
)
def test_flags_that_cannot_take_effect_are_refused(wildsuit, flags, cause):
    status, _, error = wildsuit(*QUICK, "--hand", "4D", "--top", "4C", "--opponents", 5, *flags)
    assert status == 2 and cause in error


def test_a_game_is_followed_with_typos_and_undo(wildsuit):
    lines = ["4D 9D XX", "4C", "4d 9d 9h", "4c", "4d", "draw", "unseen", "9d", "9d", "2d", "3s"]
    lines += ["3s 5s", "undo", "draw", "9h", "help"]
    status, out, _ = wildsuit(*QUICK, "--follow", typed="\n".join(lines) + "\n")
    assert status == 0
    expected = [
        "hand: ",
        "Your only move: 4D.",
        "Seat 1 drew a card.",
        "at most 1 in diamonds",
        "seat 1 cannot have 9D",
        "Which 2 cards did you get?",
        "2 cards, not 1",
        "Your hand: 9H 3S 5S",
        "Taken back: 2D by Seat 1.",
        "The game is over.",
        "jump SEAT",
    ]
    for text in expected:
        assert text in out
        out = out[out.index(text) :]


def test_the_position_is_shown_as_it_was_understood(wildsuit):
    table = (*QUICK, "--game", "uno", "--top", "y9")
    _, out, _ = wildsuit(*table, "--hand", "w+4 r5", "--opponents", 3, "--lacks", "1=red 5")
    assert "Hand red-5 draw4 Top yellow-9" in " ".join(out.split()) and "1=red-5" in out
    _, out, _ = wildsuit(*table, "--follow", typed="r1 r2 r3 b4 b5 g6 g7")
    assert "Seat 1 has 7 cards" in out


def test_a_jump_in_cancels_a_penalty_before_its_cards_are_named(wildsuit):
    table = ("--game", "uno", "--rule", "jump_in=true", "--players", 3, "--first", 2)
    typed = "r+2\njump 1\n"
    _, out, _ = wildsuit(*QUICK, "--follow", *table, "--hand", "r1 r2", "--top", "r7", typed=typed)
    assert "Seat 1 jumped in with red-draw2" in out and "Play red-" in out
