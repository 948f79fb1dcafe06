"""A game that is only told gives the view that its seat would have had."""

import random

import pytest
from helpers import random_move

from wildsuit import Game, make_rules, position
from wildsuit.envs.game_state.history import in_brief
from wildsuit.envs.games.real_table import RealTable
from wildsuit.envs.narration.knowledge import most_held

FACTS = "hand hand_sizes top suit discards stock_size direction known_cards exposed".split()


def tell(table, turn):
    """Tell a move as a person at seat 0 would."""
    told = {"forgot_call": turn.miscalled}
    if turn.phase == "jump-in" and not turn.declined:
        table.jump_in(turn.seat, turn.move, **told)
    elif turn.phase == "set" and not turn.declined:
        table.add_to_set(turn.move, **told)
    else:
        bluffed = turn.victim != turn.seat if turn.move == "challenge" else None
        shown = " ".join(card for _, card in turn.shown if turn.seat == 0)
        table.play(turn.move, bluffed=bluffed, shown=shown, **told)


@pytest.mark.parametrize(
    "rules",
    [
        {"game": "crazy-eights", "players": 3},
        {"game": "uno-party", "players": 3, "sets": True, "ranks": "0 1 7 skip draw2 wild"},
        {"game": "uno", "jump_in": True, "ranks": "1 2 3 reverse draw2", "players": 4},
        {"game": "uno-classic", "uno_call": "caught", "hand_size": 3, "ranks": "1 2 draw4"},
        {"game": "mau-mau", "draw_limit": 0},
    ],
)
def test_a_followed_game_gives_the_true_view(rules):
    rng, rules, compared = random.Random(0), make_rules(**{"hand_size": 4} | rules), 0
    for seed in range(3):
        game = Game(rules, seed=seed, leader=seed % 2)
        start = position(rules, hand=game.hand(0), top=game.top, opponents=game.hand_sizes[1:])
        table = RealTable(start, first=game.to_move)
        while not game.over and game.move_count < 30:
            move = random_move(game, rng)
            # Seat 0 names a fine's cards too late for them to bring it an offer.
            forgets = rng.random() < 0.3 and (game.to_move or not rules.jump_in)
            turn = game.play(move.removesuffix(" uno") if forgets else move)
            if not turn.declined or (turn.seat == 0 and table.view.phase == turn.phase):
                tell(table, turn)
            if table.cards_due and (game.to_move == 0 or game.phase not in ("set", "jump-in")):
                gains = turn.received if 0 in dict(turn.received) else turn.taken
                if cards := [card for seat, card in gains if seat == 0]:
                    table.got(" ".join(cards))
            if game.to_move == 0 and game.phase not in ("set", "jump-in"):
                true, told = game.view(0), table.view
                assert [getattr(told, f) for f in FACTS] == [getattr(true, f) for f in FACTS]
                assert told.legal_moves() == true.legal_moves()
                assert (told.record["public"]["clues"] == true.record["public"]["clues"]).all()
                brief = [[in_brief(turn) for turn in each.history] for each in (told, true)]
                assert brief[0] == brief[1]
                compared += 1
    assert compared > 10


def followed(*moves, game="crazy-eights", **typed):
    table = RealTable(position(game, **{"hand": "4D 9D KH", "top": "4C", "opponents": 3} | typed))
    for move in moves:
        table.play(move)
    return table


def test_a_draw_is_remembered_and_can_be_undone():
    table = followed("4D", "draw")
    assert most_held(table.view, 1, "D") == 1
    assert table.undo().move == "draw"
    assert (most_held(table.view, 1, "D"), table.view.to_move) == (3, 1)


UNO = {"game": "uno", "hand": "r5 g5 b1", "top": "r1"}
DRAW4 = ["r5", "+4 blue"], UNO | {"draw4": "challenge"}


def test_a_shown_hand_need_not_be_told():
    for shown, known in ("", []), ("y2 r2", ["red-2", "yellow-2"]):
        table = followed(*DRAW4[0], **DRAW4[1])
        table.play("challenge", bluffed=True, shown=shown)
        assert (table.view.known_cards[1], table.view.hand_sizes[1]) == (known, 6)


@pytest.mark.parametrize(
    "moves, typed, step, cause",
    [
        (["4D"], {}, lambda t: t.play("9D"), "known to be elsewhere"),
        (["4D"], {}, lambda t: t.play("7S"), "does not match 4D"),
        (["4D"], {}, lambda t: t.play("pass"), "seat 1 cannot pass"),
        (["4D"], {}, lambda t: t.play("8S"), "must name a suit"),
        (["4D"], {}, lambda t: t.jump_in(1), "jump_in"),
        (["4D", "2D"], {}, lambda t: t.play("9D"), "first say which 2 cards"),
        (["4D", "2D"], {}, lambda t: t.got("3S"), "2 cards, not 1"),
        (["4D", "2D"], {}, lambda t: t.got("3S KH"), "one KH more than the deck"),
        ([], {}, lambda t: t.got("3S"), "no card"),
        ([], {}, lambda t: t.undo(), "no move to undo"),
        ([], UNO, lambda t: t.play("r5", forgot_call=True), "no call is due"),
        (*DRAW4, lambda t: t.play("challenge"), "won"),
        (*DRAW4, lambda t: t.play("challenge", bluffed=True, shown="r2"), "2 cards, not 1"),
        (*DRAW4, lambda t: t.play("challenge", bluffed=True, shown="y2 y3"), "no bluff"),
        (*DRAW4, lambda t: t.play("challenge", bluffed=False, shown="y0 y0"), "more than the deck"),
        (["r5"], UNO | {"jump_in": True}, lambda t: t.jump_in(1, "r6"), "cannot jump in"),
    ],
)
def test_what_cannot_be_is_refused_and_changes_nothing(moves, typed, step, cause):
    table = followed(*moves, **typed)
    before = table.view.record.tobytes()
    with pytest.raises(ValueError, match=cause):
        step(table)
    assert (table.view.record.tobytes(), len(table.turns)) == (before, len(moves))
