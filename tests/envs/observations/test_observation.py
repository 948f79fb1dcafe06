"""What each slice of version 0 holds. Stored bots depend on every column."""

from pathlib import Path

import gymnasium
import numpy as np
import pytest
from helpers import play, stacked

from wildsuit import make_rules, observation_slices


def parts(game, seat):
    row = game.view(seat).observation("v0")
    return {name: row[columns] for name, columns in observation_slices(game.players, "v0").items()}


def named(values, names):
    return {names[column]: values[column] for column in np.flatnonzero(values)}


@pytest.mark.parametrize("players", [2, 3, 10])
def test_the_slices_cover_the_space(players):
    space = gymnasium.make("wildsuit/Uno-v1", observation="v0", players=players).observation_space
    columns = [n for part in observation_slices(players, "v0").values() for n in range(1000)[part]]
    assert columns == list(range(space.shape[0]))
    assert (space.shape, space.dtype) == ((205 + 25 * (players - 1),), np.float32)


@pytest.mark.parametrize("keywords", [{"sets": True}, {"target": 50}])
def test_what_it_cannot_show_is_refused(keywords):
    with pytest.raises(ValueError, match=r"v0 observation cannot show (sets|a target)"):
        gymnasium.make("wildsuit/Uno-v1", observation="v0", **keywords)


def test_a_seats_own_slices():
    game = stacked("uno", ["r1 r1 b7 wild", "r2 g3 g4 g5"], "r5", "r9", draw_freely=True)
    seen = parts(play(game, "red-1", "red-2", "draw"), 0)
    deck = game.rules.deck
    cards = [*deck.card_number, "draw", "pass", "challenge"]
    assert named(seen["hand"], cards) == {"red-1": 1, "red-9": 1, "blue-7": 1, "wild": 1}
    assert named(seen["discards"], cards) == {"red-1": 1, "red-2": 1, "red-5": 1}
    assert named(seen["options"], cards) == {"red-9": 1, "pass": 1}
    assert named(seen["top_rank"], deck.ranks) == {"2": 1}
    assert named(seen["suit"], deck.suits) == {"red": 1}
    assert list(seen["hand_by_suit"] * 8) == [2, 0, 0, 1]
    assert list(seen["unseen_by_suit"] * 8) == [20, 25, 25, 24]
    assert list(seen["phase"]) == [1, 0, 0]
    assert (seen["hand_size"] * 8, seen["stock_size"] * 64, seen["drawn"] * 8) == (4, 98, 1)
    assert seen["moves"] * 2000 == pytest.approx(3)


def test_copies_are_counted():
    game = stacked("uno", ["wild " * 8, "r1 " * 4 + "r2 " * 3 + "r3"], "r5", decks=2)
    cards = list(game.rules.deck.card_number)
    assert named(parts(game, 0)["hand"], cards) == {"wild": 8}
    assert named(parts(game, 1)["hand"], cards) == {"red-1": 4, "red-2": 3, "red-3": 1}


@pytest.mark.parametrize(
    ("rule", "phase"), [({"stacking": True}, [0, 1, 0]), ({"draw4": "challenge"}, [0, 0, 1])]
)
def test_a_waiting_penalty(rule, phase):
    seen = parts(play(stacked("uno", ["draw4 b1 b2", "y1 y2 y3"], "r5", **rule), "draw4:blue"), 1)
    assert (list(seen["phase"]), seen["pending"] * 8) == (phase, 4)
    assert list(seen["opponent1.leaning"] * 3) == pytest.approx([-2, 0, 0, 2])


def test_passes():
    game = play(stacked("crazy-eights", ["9D", "3C"], "4H", discard_rest=True), "pass")
    assert parts(game, 1)["passes"] == 0.5


def test_a_forced_draw_shows_what_the_older_cards_are_not():
    game = play(stacked("crazy-eights", ["5D 6D 7C", "9H 9S KS"], "4H", "AH"), "draw")
    seen, ranks = parts(game, 1), make_rules().deck.ranks
    assert (seen["opponent1.cards"] * 8, seen["opponent1.fresh"] * 8) == (4, 1)
    assert (
        list(seen["opponent1.lacks_suit"]) == list(parts(game, 0)["own_lacks"]) == [0, 0, 0.75, 0]
    )
    assert named(seen["opponent1.lacks_rank"], ranks) == {"4": 0.75}
    assert seen["opponent1.lacks_wild"] == 0.75
    seen = parts(play(game, "9H", "AH"), 1)
    assert (seen["opponent1.lacks_suit"][2], seen["opponent1.shed"] * 8) == (1, 1)


def test_opponents_come_in_playing_order():
    game = stacked("uno", ["r+2 b1 b2", "y1 y2 y3", "r-reverse g2 g3", "y4 y5 y6"], "r5")

    def sizes():
        return [parts(game, 0)[f"opponent{place}.cards"].item() * 8 for place in (1, 2, 3)]

    game.play("red-draw2")
    assert sizes() == [5, 3, 3]
    game.play("red-reverse")
    assert sizes() == [3, 2, 5]


def test_the_manual_gives_the_columns_of_every_slice():
    manual = (Path(__file__).parents[3] / "docs" / "observations.md").read_text("utf-8")
    manual = manual.partition("## Version 0")[2]
    slices = observation_slices(2, "v0")
    for name, columns in slices.items():
        block, _, part = name.rpartition(".")
        offset = slices["opponent1.cards"].start if block else 0
        first, last = columns.start - offset, columns.stop - 1 - offset
        assert f"| `{part}` | {first}{f'-{last}' if last > first else ''} |" in manual
