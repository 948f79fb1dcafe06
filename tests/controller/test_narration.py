"""What is said about each kind of event, and to whom."""

import random

import pytest
from helpers import play, play_randomly, random_rules, stacked

from wildsuit import Game
from wildsuit.envs.narration.events import events_of
from wildsuit.envs.narration.sentences import narrate, narrate_deal
from wildsuit.envs.narration.words import joined

NAMES = ["Ann", "Bo", "Cy", "Di", *"EFGHIJ"]
FILLER = ["g1 g2 g3", "b1 b2 b3"]


def text(lines):
    return "".join(getattr(part, "name", part) for part in joined(lines, " "))


def told(game, seen_by=()):
    return text([s for e in events_of(game) for s in narrate(e, game.rules, NAMES, seen_by)])


@pytest.mark.parametrize(
    ("rules", "hands", "moves", "said"),
    [
        (
            {"sets": True},
            ["rs bs y1", *FILLER],
            ["rs", "bs"],
            "Ann played red-skip. Ann added blue-skip. Ann forgot to call UNO and took 2 cards. "
            "Bo lost a turn. Cy lost a turn.",
        ),
        (
            {"sets": True},
            ["r+2 b+2 y1", *FILLER],
            ["r+2", "pass"],
            "Ann played red-draw2. Bo took 2 cards and lost a turn.",
        ),
        (
            {"jump_in": True, "stacking": True},
            ["r+2 y1 y2", "g1 g2 g3", "r+2 b1 b2"],
            ["r+2", "r+2"],
            "Ann played red-draw2. Cy jumped in with red-draw2. It acts in place of the first. "
            "Ann must answer a penalty of 2.",
        ),
        (
            {"seven_zero": True},
            ["r7 y1 y2", *FILLER],
            ["r7", "swap:2"],
            "Ann played red-7. Ann swapped hands with Cy.",
        ),
        (
            {"seven_zero": True},
            ["r7 y1 y2", "g1 g2 g3"],
            ["r7"],
            "Ann played red-7. The two hands were swapped.",
        ),
        (
            {"seven_zero": True},
            ["r0 y1 y2", *FILLER],
            ["r0"],
            "Ann played red-0. Every hand went to the next player.",
        ),
        (
            {"uno_call": "caught"},
            ["r5 y1", "g1 g2"],
            ["r5", "catch"],
            "Ann played red-5. Ann forgot to call UNO. Bo caught Ann without the call. "
            "Ann took 2 cards.",
        ),
    ],
)
def test_each_new_event_has_its_sentences(rules, hands, moves, said):
    assert told(play(stacked("uno", hands, "r1", **rules), *moves)) == said


@pytest.mark.parametrize(
    ("top", "said"),
    [
        ("r5", ""),
        ("rs", " Ann lost a turn. First to move: Bo."),
        ("r+2", " Ann took 2 cards and lost a turn. First to move: Bo."),
        ("red reverse", " Play changed direction. First to move: Cy."),
        ("wild", " No colour is in force, so any card may be played. First to move: Ann."),
    ],
)
def test_a_start_card_says_what_it_did(top, said):
    game = stacked("uno", ["y1 y2 y3", *FILLER], top, start_card="acts")
    assert text(narrate_deal(game, NAMES)) == f"The game starts on {game.top}.{said}"


def test_a_new_hand_is_named_to_its_holder_alone():
    game = play(stacked("uno", ["r7 y1 y2", *FILLER], "r1", seven_zero=True), "r7", "swap:2")
    assert told(game, [0]).endswith("Cy. Ann picked up blue-1 blue-2 blue-3.")
    assert told(game, [1]) == told(game)


def test_any_game_has_one_event_for_each_counted_move_and_loses_no_card():
    rng = random.Random(0)
    for seed in range(40):
        game = play_randomly(Game(random_rules(rng), seed=seed), rng, 60, miscalls=0.2)
        events = events_of(game)
        assert len(events) == game.move_count
        assert sum(len(e.turn.taken) for e in events) == sum(len(t.taken) for t in game.history)
        assert all(text(narrate(event, game.rules, NAMES, [0]))[-1] in '."' for event in events)
