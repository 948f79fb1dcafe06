"""Every clause of a reason is checked against the true game, and against its rival."""

import random
import re
from collections import Counter
from itertools import compress

import pytest
from helpers import random_move, random_rules, scrambled, stacked

from wildsuit import Game, advise, make_rules, position, sample_hands
from wildsuit.agents.search.analysis import Analysis
from wildsuit.agents.search.differences import differences
from wildsuit.agents.search.review import judge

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


def states(pattern, otherwise=None, differs=True):
    """A clause holds of the move and not of its rival. With `otherwise` it is the other way."""

    def register(check):
        CHECKS[re.compile(pattern)] = lambda t, r, *a: (
            check(t, *a) and not (differs and check(r, *a))
        )
        if otherwise:
            CHECKS[re.compile(otherwise)] = lambda t, r, *a: check(r, *a) and not check(t, *a)
        return check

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
        self.card = self.deck.card(self.laid) if self.laid in self.hand else None
        self.kept = [*map(self.deck.card, (Counter(self.hand) - Counter([self.laid])).elements())]

    def cards(self, seat, suit):
        """How many of a suit, or wilds, a seat holds afterwards."""
        held = map(self.deck.card, self.after.hand(seat))
        return sum(suit == ("wild" if c.wild else self.deck.suit_names[c.suit]) for c in held)

    def playable(self, game):
        return {move.partition(":")[0] for move in game.legal_moves()} & set(self.deck.card_number)


SEATS, CARDS = r"((?:(?:, | and )?(?:partner )?seat \d)+)", r"([\w-]+(?:(?:,| and) [\w-]+)*)"
WHO, MOVE = r"(?:partner )?seat (\d)(?: \(down to \d cards?\))?", r"[\w:-]+(?: uno)?"


def seats_in(text):
    return set(map(int, re.findall(r"\d", text)))


@states(r"goes out, and wins", differs=False)
def _(t):
    return t.after.winner == t.seat and not t.after.hand(t.seat)


@states(r"wins by force: nobody can stop (.*)", differs=False)
def _(t, moves):
    game, moves = t.at_once.copy(), moves.split(", then ")
    while not game.over:
        move = moves.pop(0) if game.to_move == t.seat else game.legal_moves()[-1]
        game.play(game.view(game.to_move).with_call(move))
    return game.winner == t.seat and not moves and t.advice.proved


@states(r"(wins|ties|loses) \w+ \w+ \w+, as the empty stock gives the other hand away")
def _(t, verdict):
    known = t.game.stock_size == 0 and t.game.players == 2 and not t.game.rules.reshuffle
    chance = {"wins": 1, "ties": 0.5, "loses": 0}[verdict]
    return known and t.advice.proved and t.advice.win_chance == chance


@states(r"the only move", differs=False)
def _(t):
    return t.game.legal_moves() == [t.move]


@states(rf"misses the forced win with ({MOVE})")
def _(t, move):
    return t.advice.move != move and not t.advice.proved


@states(rf"(?:about as good as|plays out \w+ than) ({MOVE})(?:, though it|, for no reason.*)?")
def _(t, move):
    return t.advice.move != move


@states(
    r"catches a bluff in \d+% of the deals, for a risk of 2 more cards",
    r"lets a bluff go unpunished in \d+% of the deals",
)
def _(t):
    return t.move == "challenge"


RISK = r"(\d+) cards in place of (\d+), when the draw 4 is honest in \d+% of the deals"


@states(f"risks {RISK}", f"does not risk {RISK}")
def _(t, more, sum_):
    return t.move == "challenge" and int(more) - 2 == int(sum_) == t.game.pending_penalty


@states("is a bluff that a challenge would expose", "needs no bluff")
def _(t):
    if not t.card or "challenge" not in t.after.legal_moves():
        return False
    return t.after.copy().play("challenge").victim == t.seat


@states(r"accepts the penalty of (\d+)")
def _(t, sum_):
    return t.move == "draw" and int(sum_) == t.game.pending_penalty


@states(r"(takes a card|leaves the hand as it is|gets rid of a card|passes the penalty on)")
def _(t, words):
    if "penalty" in words:
        return t.card and t.at_once.pending_penalty > t.game.pending_penalty > 0
    return {"takes": t.move == "draw", "leaves": t.move == "pass", "gets": t.card}[words.split()[0]]


@states(rf"lets {CARDS} be added to the set", rf"does not let {CARDS} be added to the set")
def _(t, cards):
    return t.at_once.phase == "set" and set(re.split(", | and ", cards)) == t.playable(t.at_once)


@states(rf"catches {SEATS} without the call", rf"does not catch {SEATS} without the call")
def _(t, seats):
    return t.move == "catch" and seats_in(seats) == set(t.game.exposed) - {t.seat}


@states(rf"makes {WHO} take (\d+) cards?", rf"does not make {WHO} take (\d+) cards?")
def _(t, seat, count):
    return (t.turn.victim, t.turn.dealt) == (int(seat), int(count))


@states(rf"hits {WHO} with a penalty of (\d+)", rf"does not hit {WHO} with a penalty of (\d+)")
def _(t, seat, sum_):
    return (t.after.to_move, t.after.pending_penalty) == (int(seat), int(sum_))


@states(
    r"trades a hand of (\d+) for one of (\d+)", r"does not trade a hand of (\d+) for one of (\d+)"
)
def _(t, given, got):
    received = sum(seat == t.seat for seat, _ in t.turn.received)
    return (int(given), int(got)) == (len(t.kept), received)


SWAP = r"a swap of (\d+) cards? for as few as (\d+)"


@states(f"brings {SWAP}", f"goes without {SWAP}")
def _(t, *sizes):
    own = (others := t.after.hand_sizes).pop(t.seat)
    return t.after.phase == "swap" and (own, min(others)) == tuple(map(int, sizes))


@states("gains an extra turn", "passes up an extra turn")
def _(t):
    return t.card and t.after.to_move == t.seat and t.after.phase != "swap"


@states(rf"skips {WHO}", rf"does not skip {WHO}")
def _(t, seat):
    onwards = t.card and t.after.direction == t.game.direction
    return onwards and t.after.to_move not in (t.seat, int(seat))


@states(rf"turns play away from {WHO}", rf"does not turn play away from {WHO}")
def _(t, seat):
    due = (t.seat + t.game.direction) % t.game.players
    return t.after.direction != t.game.direction and due == int(seat)


@states(r"\(unless someone jumps in\)", differs=False)
def _(t):
    return t.game.rules.jump_in and not t.deck.card(t.at_once.top).wild


@states(r"(stays in|switches to) (\w+) with (\w+) left to follow")
def _(t, verb, suit, count):
    left = sum(card.suit == t.after.suit for card in t.kept if not card.wild)
    due = "stays in" if t.after.suit == t.game.suit else "switches to"
    return (verb, suit, count) == (due, t.deck.suit_names[t.after.suit], str(left or "none"))


WILD = r"(?:the only wild|one of (\d+) wilds)"


@states(f"spends {WILD}", f"saves {WILD} for when nothing else fits")
def _(t, count):
    return t.card and t.card.wild and sum(card.wild for card in t.kept) == int(count or 1) - 1


@states(r"uses up ([\w-]+)", r"saves ([\w-]+) for later")
def _(t, card):
    return t.laid == card and t.game.rules.effect_of(t.card)


@states(r"gives up the last card in (\w+)", r"keeps a card in (\w+)")
def _(t, suit):
    return suit not in (t.deck.suit_names[card.suit] for card in t.kept if not card.wild)


@states(r"gives up (\S+) as a bridge to ([\w-]+)", r"keeps (\S+) as a bridge to ([\w-]+)")
def _(t, card, other):
    gone = t.laid == card and t.card not in t.kept
    return gone and other in t.hand and t.deck.card(other).rank == t.card.rank


@states(r"lays a rank on which (\d+) unseen cards? can switch from \w+")
def _(t, count):
    unseen = Counter(t.game.rules.all_cards()) - Counter(t.hand + t.game.discards)
    cards = map(t.deck.card, unseen.elements())
    return int(count) == sum(c.rank == t.card.rank and c.suit != t.after.suit for c in cards)


WHY = "(?:, with the stock running out|, as points go on the tally)?"


@states(rf"sheds (\d+) points?(?: rather than \d+)?{WHY}", rf"holds on to (\d+) points?{WHY}")
def _(t, points):
    return t.card and t.card.value == int(points)


LACK = rf"(\w+), in which {WHO} can hold nothing"


@states(f"picks {LACK}", f"passes up {LACK}")
def _(t, suit, seat):
    is_next = (t.deck.suit_names.get(t.after.suit), t.after.to_move) == (suit, int(seat))
    return t.card and is_next and not t.cards(int(seat), suit)


@states(
    r"(?:is|makes [a-z\d ]+?) (more|less) likely to [\w ]+ \((\d+)% against (\d+)%\)", differs=False
)
def _(t, way, ours, theirs):
    return int(ours) > int(theirs) if way == "more" else int(ours) < int(theirs)


def checked_clauses(game, ranked):
    """The patterns that the reasons are made of, or could be. Only joining words may be left."""
    view = game.view(game.to_move)
    analysis, names = Analysis(view), [f"seat {seat}" for seat in range(game.players)]
    analysis.try_moves(analysis.moves, 2)
    best, *others = [each for each in ranked if not each.same_as]
    runner_up = min(others, key=lambda each: each.close_to == best.move, default=best)
    for advice in ranked:
        truth = Truth(game, advice)
        rival = Truth(game, runner_up if best.move in (advice.move, advice.same_as) else best)
        rest = advice.reason[0].lower() + advice.reason[1:-1]
        if others and not advice.same_as and len(truth.hand) > 1:
            moves = (view.read_move(each.move)[0] for each in (truth, rival))
            rest = " and ".join([*(text for _, text in differences(analysis, *moves, names)), rest])
        assert advice.reason.endswith(".") and ". " not in advice.reason
        for seat, size in re.findall(r"seat (\d) \(down to (\d)", rest):
            assert len(game.hand(int(seat))) == int(size)
        for partner, seat in re.findall(r"(partner )?seat (\d)", rest):
            assert bool(partner) == (int(seat) in game.rules.side_of(truth.seat))
        for pattern, check in CHECKS.items():
            while found := pattern.search(rest):
                assert check(truth, rival, *found.groups()), (
                    advice,
                    rival.move,
                    game.rules,
                    truth.hand,
                )
                rest = rest.replace(found[0], "", 1)
                yield pattern
        assert not re.sub(r"and|[ ,]", "", rest), advice
        if truth.at_once.phase == "jump-in" and re.search(
            r"(?i)\bgains|makes [^%]* take \d|skips|hits", advice.reason
        ):
            assert "unless" in advice.reason


def test_every_clause_is_true_and_not_of_the_rival_and_needs_no_hidden_card():
    rng, met = random.Random(0), Counter()
    for seed in range(56):
        rules = make_rules(**NEW_RULES[seed % 7]) if seed % 2 else random_rules(rng)
        game, objective = Game(rules, seed=seed), rng.choice(["win", "points"])
        while not game.over and game.move_count < 40 and len(game.hand(game.to_move)) < 12:
            if rng.random() < 0.3 or game.phase not in ("turn", "drew") or game.exposed:
                seat, asked = game.to_move, {"worlds": 8, "objective": objective}
                ranked = advise(game.view(seat), **asked)
                met.update(checked_clauses(game, ranked))
                if seed % 3 == 0:
                    assert advise(scrambled(game, seat, rng).view(seat), **asked) == ranked
            game.play(random_move(game, rng, miscalls=rules.uno_call == "caught"))
    bluff = stacked("uno-classic", ["r5 draw4 g2", "b1 b2 b3"], "r3", draw_freely=False)
    met.update(checked_clauses(bluff, advise(bluff.view(0), worlds=8)))  # Random play has few.
    assert [each.pattern for each in CHECKS if not met[each]] == []


def test_a_run_that_starts_with_a_like_card_names_the_other():
    game = stacked("crazy-eights", ["8S 8D 4C", "5S 6S 7S"], "4H", effects={"8": "again"})
    assert list(checked_clauses(game, advise(game.view(0), worlds=2)))


@pytest.mark.parametrize(
    "typed, move, fact",
    [
        (
            {"top": "r2", "lacks": {1: "green"}, "opponents": 1},
            "red-5",
            lambda hand: any(re.search("red|5|wild|w4", card) for card in hand),
        ),
        (
            {
                "top": "draw4:red",
                "draw4": "challenge",
                "pending": 4,
                "covered": "blue",
                "opponents": 2,
            },
            "challenge",
            lambda hand: not any("blue" in card for card in hand),
        ),
    ],
)
def test_a_stated_share_is_that_of_the_worlds(typed, move, fact):
    view = position("uno", hand="r5 g2 g3", play_drawn="never", **typed)
    (reason,) = (each.reason for each in advise(view, worlds=500) if each.move == move)
    names = [card.name for card in view.rules.deck.cards]
    share = sum(fact(compress(names, hand)) for hand in sample_hands(view, 1500)[:, 1]) / 1500
    stated = int(re.search(r"(\d+)%", reason)[1]) / 100
    assert (1 - stated if "a bluff" in reason else stated) == pytest.approx(share, abs=0.06)


def test_a_mistake_and_the_better_move_get_the_two_sides_of_one_difference():
    view = position(hand="4D 9D 9C 5C 8S", top="4C", opponents=4, lacks={1: "diamonds"})
    moment = judge(view, "8S:D", ["Ann", "Bo"])
    assert (moment.played.reason, moment.better.reason) == (
        "Spends the only wild.",
        "Saves the only wild for when nothing else fits.",
    )
    assert (
        "diamonds, in which Bo can hold nothing" in judge(view, "5C", ["Ann", "Bo"]).played.reason
    )
    with pytest.raises(ValueError, match="names needs one for each of 2"):
        advise(view, names=["Ann"])


def test_a_runner_up_that_is_far_behind_is_not_called_about_as_good():
    moment = judge(position(hand="4D 9D 8S", top="4C", opponents=4), "4D")
    assert moment.played.win_chance - moment.runner_up.win_chance > 0.1
    assert moment.runner_up.reason.startswith("Spends the only wild")


def test_advice_for_a_match_sheds_what_would_lose_it_and_says_so():
    # Bo is about to go out. With the wild left in hand, that would reach the target.
    view = position("uno", hand="r1 r4 g2 b3 wild", top="r9", opponents=1)
    view.record["public"]["score"]["target"] = 40
    best, *others = advise(view, for_match=True, names=["Ann", "Bo"])
    assert best.move.startswith("wild") and others[-1].move.startswith("red")
    assert "Bo more likely to score the 40 points that would end the match" in others[-1].reason
    assert others[-1].loss == pytest.approx(best.match_chance - others[-1].match_chance)
    alone = advise(view)[0]
    assert alone.match_chance is None and "match" not in alone.reason


def test_a_review_does_not_fault_what_a_hint_advises_for_the_match():
    view = position("uno", hand="r1 r4 wild", top="r9", opponents=2)
    assert judge(view, "wild:red").grade
    view.record["public"]["score"]["target"] = 40
    assert advise(view, for_match=True)[0].move == "wild:red"
    assert not judge(view, "wild:red").grade and judge(view, "wild:green").grade
