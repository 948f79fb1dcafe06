"""The rules that make the deck, and the presets."""

import pytest
from helpers import legal, play, stacked

from wildsuit import Game, make_rules
from wildsuit.envs.rules.presets import PRESETS


@pytest.mark.parametrize(
    ("game", "rules", "cards"),
    [
        ("crazy-eights", {"ranks": "7 8 9 10 J Q K A"}, 32),
        ("crazy-eights", {"suits": "C D H"}, 39),
        ("crazy-eights", {"jokers": 2}, 54),
        ("crazy-eights", {"jokers": 3, "decks": 2}, 110),
        ("uno", {"ranks": "0 1 2 wild"}, 24),
        ("uno", {"suits": "red blue"}, 58),
    ],
)
def test_ranks_suits_and_jokers_make_the_deck(game, rules, cards):
    assert len(Game(game, seed=0, **rules).dealt) == cards


@pytest.mark.parametrize("ranks", ["A 7 8 J", "j,8, 7; ace", [7, 8, "jack", "A"]])
def test_ranks_are_the_same_in_any_order_and_spelling(ranks):
    assert make_rules(ranks=ranks, hand_size=2).ranks == "A 7 8 J"


def test_only_the_suits_in_play_can_be_named():
    game = stacked("crazy-eights", ["8C 3C", "4D 5D"], "4H", suits="C D H")
    assert game.legal_moves() == ["8C:C", "8C:D", "8C:H"]
    with pytest.raises(ValueError, match="spades is not in play: name C, D or H"):
        game.play("8C:S")


def test_a_joker_is_wild_and_worth_50():
    game = stacked("crazy-eights", ["joker", "joker"], "4H", jokers=2)
    assert (play(game, "joker:S").suit, game.points) == ("S", [50, -50])


def test_a_joker_can_have_an_effect():
    game = stacked("crazy-eights", ["joker 3C", "4C 5C"], "4H", jokers=1, effects={"joker": "+5"})
    assert play(game, "joker:S").hand_sizes == [1, 7]


@pytest.mark.parametrize(("wild", "moves"), [("8", {"8S"}), ("J", {"JS"}), ("none", {"draw"})])
def test_the_wild_rank(wild, moves):
    assert legal(stacked("crazy-eights", ["8S JS", "4C 5C"], "4H", wild=wild)) == moves


@pytest.mark.parametrize(("wild", "starts"), [("8", True), ("J", False)])
def test_the_wild_rank_may_not_start(wild, starts):
    game = stacked("crazy-eights", ["3C", "4C"], "JH", wild=wild)
    assert (game.top == "JH") == starts


@pytest.mark.parametrize(
    ("rules", "card", "worth"),
    [
        ({}, "8S", 50),
        ({"wild": "J"}, "8S", 8),
        ({"wild": "J"}, "JS", 50),
        ({"wild": "J", "values": {"J": 20}}, "JS", 20),
        ({"values": {8: 8}}, "8S", 8),
        ({"values": {"Q": 0, "QS": 250}}, "QS", 250),
        ({"values": {"Q": 0, "QS": 250}}, "QH", 0),
    ],
)
def test_values(rules, card, worth):
    assert play(stacked("crazy-eights", ["5H", card], "4H", **rules), "5H").points[0] == worth


def test_values_add_to_the_presets():
    assert dict(make_rules("mau-mau", values={"K": 4}).values) == {"J": 20, "A": 11, "K": 4}


def test_what_a_preset_says_of_a_card_that_the_deck_lacks_is_dropped():
    assert dict(make_rules(suits="C D H").effects) == {"J": "again", "2": "draw2"}
    rules = make_rules("mau-mau", ranks="8 9 10 Q K A")
    assert (rules.wild, rules.effects, rules.values) == ("none", (("8", "skip"),), (("A", 11),))


@pytest.mark.parametrize(
    ("game", "rules", "message"),
    [
        ("mau-mau", {"effects": {"2": "draw2"}}, "effects names 2, which the deck lacks: ranks="),
        ("switch", {"suits": "C D", "effects": {"QS": "skip"}}, 'effects names QS.*suits="C D"'),
        ("switch", {"effects": {"joker": "draw5"}}, "effects names joker.*jokers=0"),
        ("mau-mau", {"values": {"2": 20}}, "values names 2.*ranks="),
        ("mau-mau", {"wild": "2"}, "wild names 2.*ranks="),
        ("uno", {"jokers": 1}, "jokers belong to the French deck, and uno has none"),
        ("uno", {"wild": "7"}, "wild picks a rank of the French deck"),
        ("pesten", {"wild": "joker"}, "jokers are always wild"),
        ("pesten", {"jokers": 5}, "jokers must be a whole number from 0 to 4"),
        ("switch", {"ranks": "7 8 joker"}, "ranks: jokers have a rule of their own"),
        ("switch", {"ranks": "7 8 seven"}, "ranks: 7 is given twice"),
        ("switch", {"ranks": "7 8 11"}, "ranks: '11' is not a rank"),
        ("switch", {"ranks": ""}, "ranks must name at least 1"),
        ("switch", {"suits": "H"}, "suits must name at least 2"),
        ("switch", {"values": {"J": 251}}, "the value of J must be a whole number from 0 to 250"),
        ("switch", {"ranks": "2 3 4"}, "players=2 with hand_size=7 could leave no start card"),
        ("uno", {"ranks": "wild draw4"}, "leaves no card that has a colour"),
        ("uno-classic", {"ranks": "1 2 3 4"}, "draw4=challenge needs draw 4 cards, and ranks"),
        ("uno", {"ranks": "1 2 3", "skip_names_suit": True}, "skip_names_suit needs.*ranks"),
        ("uno-party", {"ranks": "1 2 3 4"}, "seven_zero needs 7s or 0s, and ranks"),
        ("mau-mau", {"seven_zero": True}, "seven_zero makes 7 = swap, but effects has 7 = draw2"),
        ("uno-party", {"effects": {"0": "skip"}}, "seven_zero makes 0 = rotate, but effects"),
        ("uno", {"teams": True}, "teams needs 4, 6, 8 or 10 players, not players=2"),
        ("uno", {"teams": True, "players": 5}, "teams needs .* not players=5"),
    ],
)
def test_a_mix_with_no_clear_meaning_is_refused_with_the_cause(game, rules, message):
    with pytest.raises(ValueError, match=message):
        make_rules(game, **rules)


AFTER_A_DRAW = {"play_drawn": "may", "reshuffle": True}
STACKS_AND_SKIPS = {"stacking": True, "penalty_skips": True}


@pytest.mark.parametrize(
    ("name", "base", "changes"),
    [
        (
            "uno-official",
            "uno-classic",
            {"start_card": "acts", "uno_call": "caught", "lead": "rotate"},
        ),
        (
            "uno-party",
            "uno",
            {"hand_size": 7, "stacking": "any", "seven_zero": True, "jump_in": True}
            | {"draw_limit": 0, "play_drawn": "must"},
        ),
        (
            "mau-mau",
            "crazy-eights",
            {"ranks": "A 7 8 9 10 J Q K", "hand_size": 5, "wild": "J", "uno_call": True}
            | {"values": {"J": 20, "A": 11}, "effects": {"7": "draw2", "8": "skip"}}
            | {"wild_on_wild": False}
            | STACKS_AND_SKIPS
            | AFTER_A_DRAW,
        ),
        (
            "switch",
            "crazy-eights",
            {"wild": "A", "effects": {"2": "draw2", "8": "skip", "J": "reverse"}, "reshuffle": True}
            | STACKS_AND_SKIPS,
        ),
        (
            "pesten",
            "crazy-eights",
            {"jokers": 2, "wild": "J", "values": {"J": 20}, "stacking": "any", "last_card": "plain"}
            | {
                "effects": {
                    "2": "draw2",
                    "joker": "draw5",
                    "7": "again",
                    "8": "skip",
                    "A": "reverse",
                }
            }
            | AFTER_A_DRAW,
        ),
    ],
)
def test_a_preset_is_its_base_with_just_these_changes(name, base, changes):
    rules = make_rules(name)
    assert {rule: rules.as_dict()[rule] for rule in rules.differences(make_rules(base))} == changes


def test_the_tiny_game_has_a_wild_a_penalty_and_a_stock_that_runs_out():
    rules = make_rules("crazy-eights-tiny")
    cards = [rules.deck.card(name) for name in rules.all_cards()]
    assert any(card.wild for card in cards)
    assert any((rules.effect_of(card) or "").startswith("draw") for card in cards)
    assert Game(rules, seed=0).stock_size > 0
    assert not rules.reshuffle


def test_each_deck_numbers_its_moves_alike_under_all_rules():
    numberings = {tuple(make_rules(name).deck.move_number) for name in PRESETS}
    assert len(numberings) == 2
