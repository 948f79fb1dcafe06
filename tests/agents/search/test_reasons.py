"""Every clause of a reason is checked against the true game, with all its cards open."""

import random
import re
from collections import Counter
from itertools import compress

import pytest
from helpers import random_move, random_rules, scrambled, stacked

from wildsuit import Game, advise, make_rules, position, sample_hands

OFFERS = ("set", "jump-in")
NEW_RULES = [
    {"game": "uno-party", "players": 3},
    {"game": "uno-party", "sets": True},
    {"game": "uno-official", "players": 4, "teams": True},
    {"game": "uno-official", "hand_size": 2},
    {"game": "crazy-eights", "hand_size": 3},
    {"game": "crazy-eights", "ranks": "2 3 4 8 J", "hand_size": 6},
    {"game": "crazy-eights", "draw_freely": True, "sets": True},
]
CHECKS = {}


def states(pattern):
    def register(check):
        CHECKS[re.compile(pattern)] = check

    return register


class Truth:
    """A move made in the true game, with every offer after it declined."""

    def __init__(self, game, advice):
        self.game, self.advice, self.seat = game, advice, game.to_move
        self.move, self.deck = advice.move.removesuffix(" uno"), game.rules.deck
        self.at_once = game.copy()
        self.at_once.play(advice.move)
        self.after = self.at_once.copy()
        while self.after.phase in OFFERS:
            self.after.play("pass")
        self.turn, self.hand = self.after.history[-1], game.hand(self.seat)
        self.laid = self.move.partition(":")[0]

    def cards(self, seat, suit):
        """How many of a suit, or wilds, a seat holds afterwards."""
        held = map(self.deck.card, self.after.hand(seat))
        return sum(suit == ("wild" if c.wild else self.deck.suit_names[c.suit]) for c in held)

    def playable(self, game):
        return {move.partition(":")[0] for move in game.legal_moves()} & set(self.deck.card_number)


SEATS, CARDS = r"(seat \d(?:(?:,| and) seat \d)*)", r"([\w-]+(?:(?:,| and) [\w-]+)*)"


def seats_in(text):
    return set(map(int, re.findall(r"\d", text)))


@states(r"goes out, and wins")
def _(t):
    return t.after.winner == t.seat and not t.after.hand(t.seat)


@states(r"wins by force: nobody can stop (.*)")
def _(t, moves):
    game, moves = t.at_once.copy(), moves.split(", then ")
    while not game.over:
        move = moves.pop(0) if game.to_move == t.seat else game.legal_moves()[-1]
        game.play(game.view(game.to_move).with_call(move))
    return game.winner == t.seat and not moves and t.advice.proved


@states(r"(wins|ties|loses) \w+ \w+ \w+, as the empty stock gives the other hand away; it")
def _(t, verdict):
    known = t.game.stock_size == 0 and t.game.players == 2 and not t.game.rules.reshuffle
    chance = {"wins": 1, "ties": 0.5, "loses": 0}[verdict]
    return known and t.advice.proved and t.advice.win_chance == chance


@states(r"risks a penalty of (\d+) in place of (\d+); it was a bluff in \d+% of the deals tried")
def _(t, more, sum_):
    return t.move == "challenge" and int(more) - 2 == int(sum_) == t.game.pending_penalty


@states(r"accepts the penalty of (\d+)")
def _(t, sum_):
    return t.turn.victim == t.seat and int(sum_) == t.game.pending_penalty


@states(r"(draw|pass)(?:s|es), having nothing to play")
def _(t, move):
    return t.move == move and not t.playable(t.game)


@states(r"draws a card")
def _(t):
    return len(t.after.hand(t.seat)) == len(t.hand) + 1


@states(rf"holds back {CARDS}")
def _(t, cards):
    return t.move in ("draw", "pass") and set(re.split(", | and ", cards)) == t.playable(t.game)


@states(rf"lets {CARDS} be added to the set")
def _(t, cards):
    return t.at_once.phase == "set" and set(re.split(", | and ", cards)) == t.playable(t.at_once)


@states(rf"catches {SEATS} without the call")
def _(t, seats):
    return t.move == "catch" and seats_in(seats) == set(t.game.exposed) - {t.seat}


@states(r"makes seat (\d) take (\d+) cards?")
def _(t, seat, count):
    return [taker for taker, _ in t.turn.taken] == [int(seat)] * int(count)


@states(r"trades a hand of (\d+) for one of (\d+)")
def _(t, given, got):
    received = sum(seat == t.seat for seat, _ in t.turn.received)
    return (int(given), int(got)) == (len(t.hand) - (t.laid in t.hand), received)


@states(r"leaves a choice of hands to take")
def _(t):
    return t.after.phase == "swap" and t.after.to_move == t.seat


@states(r"keeps the turn|moves next")
def _(t):
    return t.after.to_move == t.seat


@states(r"leaves seat (\d) a penalty of (\d+) to answer")
def _(t, seat, sum_):
    return (t.after.to_move, t.after.pending_penalty) == (int(seat), int(sum_))


@states(rf"skips {SEATS}")
def _(t, seats):
    return seats_in(seats) == set(t.turn.skips) - {t.seat}


@states(r"turns play towards seat (\d)")
def _(t, seat):
    return t.after.direction != t.game.direction and t.after.to_move == int(seat)


@states(r"\(unless someone jumps in\)")
def _(t):
    return t.game.rules.jump_in and not t.deck.card(t.at_once.top).wild


@states(r"(stays in|switches to) (\w+) with (\w+) left to follow")
def _(t, verb, suit, count):
    kept = Counter(t.hand) - Counter([t.laid])
    cards = [card for card in map(t.deck.card, kept.elements()) if not card.wild]
    left = sum(card.suit == t.after.suit for card in cards)
    due = "stays in" if t.after.suit == t.game.suit else "switches to"
    return (verb, suit, count) == (due, t.deck.suit_names[t.after.suit], str(left or "none"))


@states(r"spends (?:the only wild|one of (\d+) wilds)")
def _(t, count):
    wilds = sum(t.deck.card(card).wild for card in t.hand)
    return t.deck.card(t.laid).wild and wilds == int(count or 1)


@states(r"saves (\d+) wilds?")
def _(t, count):
    return not t.deck.card(t.laid).wild and sum(t.deck.card(c).wild for c in t.hand) == int(count)


@states(r"sheds (\d+) points?")
def _(t, points):
    return t.deck.card(t.laid).value == int(points)


@states(r"seat (\d) can hold (?:nothing|at most (\d)) in (\w+)")
def _(t, seat, most, suit):
    return t.cards(int(seat), suit) <= int(most or 0)


@states(r"seat (\d) could (follow|go out|pass it on) in \d+% of the deals tried")
def _(t, seat, verb):
    last_card = len(t.after.hand(int(seat))) == 1
    due = "go out" if last_card else "pass it on" if t.after.pending_penalty else "follow"
    return t.after.to_move == int(seat) != t.seat and verb == due


def checked_clauses(game, advice):
    """The patterns that the reason is made of. Nothing but joining words may be left over."""
    truth, rest = Truth(game, advice), advice.reason[0].lower() + advice.reason[1:-1]
    assert advice.reason.endswith(".") and ". " not in advice.reason
    for pattern, check in CHECKS.items():
        if found := pattern.search(rest):
            assert check(truth, *found.groups()), (found[0], advice, game.rules, truth.hand)
            rest = rest.replace(found[0], "")
            yield pattern
    assert not re.sub(r"and|[ ,;]", "", rest), advice
    if truth.at_once.phase == "jump-in" and re.search("(?i)keeps the|makes|skips", advice.reason):
        assert "unless" in advice.reason


def test_every_fact_is_true_and_none_depends_on_a_hidden_card():
    rng, met = random.Random(0), Counter()
    for seed in range(56):
        rules = make_rules(**NEW_RULES[seed % 7]) if seed % 2 else random_rules(rng)
        game, objective = Game(rules, seed=seed), rng.choice(["win", "points"])
        while not game.over and game.move_count < 40 and len(game.hand(game.to_move)) < 12:
            if rng.random() < 0.3 or game.phase not in ("turn", "drew") or game.exposed:
                seat, asked = game.to_move, {"worlds": 2, "objective": objective}
                ranked = advise(game.view(seat), **asked)
                met.update(each for advice in ranked for each in checked_clauses(game, advice))
                if seed % 3 == 0:
                    assert advise(scrambled(game, seat, rng).view(seat), **asked) == ranked
            game.play(random_move(game, rng, miscalls=rules.uno_call == "caught"))
    assert [each.pattern for each in CHECKS if not met[each]] == []


def test_a_run_that_starts_with_a_like_card_names_the_other():
    game = stacked("crazy-eights", ["8S 8D 4C", "5S 6S 7S"], "4H", effects={"8": "again"})
    for advice in advise(game.view(0), worlds=2):
        assert list(checked_clauses(game, advice))


@pytest.mark.parametrize(
    "typed, move, fact",
    [
        ({"top": "r3"}, "red-5", lambda hand: any(re.search("red|5|wild|w4", c) for c in hand)),
        (
            {"top": "draw4:red", "draw4": "challenge", "pending": 4, "covered": "blue"},
            "challenge",
            lambda hand: any("blue" in card for card in hand),
        ),
    ],
)
def test_a_stated_share_is_that_of_the_worlds(typed, move, fact):
    view = position("uno", hand="r5 g2 g3", opponents=2, **typed)
    (reason,) = (each.reason for each in advise(view, worlds=1500) if each.move == move)
    names = [card.name for card in view.rules.deck.cards]
    share = sum(fact(compress(names, hand)) for hand in sample_hands(view, 1500)[:, 1]) / 1500
    assert int(re.search(r"(\d+)%", reason)[1]) / 100 == pytest.approx(share, abs=0.05)


def test_reasons_use_the_names_given():
    view = position(hand="4D 9D 8S", top="4C", opponents=1, lacks={1: "diamonds"})
    reasons = {each.move: each.reason for each in advise(view, worlds=20, names=["Ann", "Bo"])}
    assert reasons["4D"].startswith(
        "Switches to diamonds with 1 left to follow and saves 1 wild; "
        "Bo can hold nothing in diamonds; Bo could go out in "
    )
    with pytest.raises(ValueError, match="names needs one for each of 2"):
        advise(view, names=["Ann"])
