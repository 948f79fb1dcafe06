import random

from helpers import play, random_move, random_rules, scrambled, stacked

from wildsuit import Game, Match, position


def test_the_text_of_a_view():
    hands = ["red-1 red-7 blue-2 wild", "green-3 green-4 blue-9 blue-5", "red-skip r2 r3 r4"]
    game = play(stacked("uno", hands, "red-5", "yellow-8"), "red-7", "draw", "pass", "red-2")
    assert game.view(0).to_text().splitlines() == [
        "You are Seat 0.",
        "Recent moves, oldest first:",
        "- You played red-7.",
        "- Seat 1 drew a card.",
        "- Seat 1 passed.",
        "- Seat 2 played red-2.",
        "Top card: red-2, with red in force. Stock: 94.",
        "Other discards: red 5 7.",
        "After you, Seat 1 has 5 cards: at most 1 in red, at most 1 wild.",
        "Then Seat 2 has 3 cards.",
        "Your hand: red-1, blue-2, wild",
        "Play a card.",
        "Legal moves: red-1, blue-2, wild:red, wild:yellow, wild:green, wild:blue",
    ]


def test_the_text_never_depends_on_a_hidden_card():
    rng = random.Random(0)
    for seed in range(40):
        game = Game(random_rules(rng), seed=seed)
        while not game.over and game.move_count < 40:
            game.play(random_move(game, rng, miscalls=0.3))
            if game.over or rng.random() < 0.25:
                view = game.view(seat := rng.randrange(game.players))
                text = view.to_text()
                assert text.isascii() and ", ".join(view.legal_moves()) in text
                assert text == scrambled(game, seat, rng).view(seat).to_text()


def test_a_catch_of_two_seats_is_told_without_seeing_their_cards():
    game = stacked("uno", ["r1 rs", "b1 b2", "g1 g2"], "r5", uno_call="caught")
    game.table.public["exposed"] = 0b110
    assert "Seat 1 took 2 cards. Seat 2 took 2 cards." in play(game, "catch").view(0).to_text()


def test_it_tells_of_a_partner_a_match_and_a_typed_position():
    text = Match("uno", target=500, players=4, teams=True, seed=0).game.view(1).to_text()
    assert "Seat 3 is your partner" in text and "The match goes to 500" in text
    view = position(hand="4D 8S", top="4C", opponents=5, lacks={1: "hearts"})
    assert "Seat 1 has 5 cards: nothing in hearts." in view.to_text()
