"""What version 1 of the observation holds. Stored bots depend on every column."""

import random
from fractions import Fraction

import numpy as np
import pytest
from helpers import ROOT, play, random_move, random_rules, stacked

import wildsuit
from wildsuit import Game, Match, make_rules, observation_slices
from wildsuit.envs.observations import history, summary
from wildsuit.envs.observations.kinds import OBSERVATION_KINDS
from wildsuit.envs.observations.spaces import observation_space
from wildsuit.envs.rules.house_rules import RULES

PHASES = ("turn", "drew", "stack", "challenge", "swap", "set", "jump-in")


def parts(view):
    row = view.observation("compact").tolist()
    return {name: row[cut] for name, cut in observation_slices(view.players, "compact").items()}


def counts(deck, cards):
    return np.bincount([deck.card_number[card] for card in cards], minlength=54).tolist()


def one_hot(value, choices):
    return [int(value == choice) for choice in choices]


@pytest.fixture(scope="module")
def positions():
    """A copy of the game and a seat, all through random games under random rules."""
    rng, found = random.Random(5), []
    for seed in range(70):
        rules = random_rules(rng) if seed % 5 else make_rules("uno-official", players=3)
        game = Game(rules, seed=seed, leader=rng.randrange(rules.players))
        while not game.over and game.move_count < 120:
            game.play(random_move(game, rng, miscalls=0.1))
            if rng.random() < (0.2 if game.phase == "turn" else 0.5):
                seat = rng.choice([game.to_move or 0, rng.randrange(game.players)])
                found.append((game.copy(), seat))
    return found


def test_the_floats_are_the_bytes_times_their_scales_and_all_lie_in_their_spaces(positions):
    spaces = {
        (n, name): observation_space(n, OBSERVATION_KINDS[name])
        for n in range(2, 11)
        for name in OBSERVATION_KINDS
    }
    for game, seat in positions:
        seen = {
            kind: game.view(seat).observation(kind) for kind in OBSERVATION_KINDS.keys() - {"v0"}
        }
        scales = summary.SCALES[: len(seen["compact"])]
        assert np.array_equal(seen["summary"], seen["compact"] * scales)
        assert np.array_equal(seen["summary"], seen["history"]["summary"])
        assert all(seen[kind] in spaces[game.players, kind] for kind in seen), game.rules


def test_the_columns_agree_with_the_view(positions):
    phases = set()
    for game, seat in positions:
        view, deck = game.view(seat), game.rules.deck
        seen, phases = parts(view), phases | {view.phase}
        order = [(seat + place * view.direction) % view.players for place in range(view.players)]
        options = [*(card.name for card in deck.cards), *[None] * (54 - len(deck.cards))]
        legal = {move.partition(":")[0] for move in view.legal_moves()}
        expected = {
            "hand": counts(deck, view.hand),
            "discards": counts(deck, view.discards),
            "options": [
                o in legal for o in (*options, "draw", "pass", "challenge", "catch", "swap")
            ],
            "top_rank": one_hot(deck.ranks.index(deck.card(view.top).rank), range(15)),
            "top_suit": one_hot(deck.card(view.top).suit, deck.suits),
            "suit": one_hot(view.suit, deck.suits),
            "covered_suit": one_hot(view.covered_suit, deck.suits),
            "phase": one_hot(view.phase, PHASES),
            "hand_size": [len(view.hand)],
            "stock_size": [view.stock_size],
            "discard_size": [view.discard_size],
            "pending": [min(view.pending_penalty, 255)],
            "moves_left": [min(game.rules.max_moves - view.move_count, 255)],
            "leader": [order.index(view.leader)],
            "seat": [seat],
            "reversed": [view.direction < 0],
            "exposed": [seat in view.exposed],
            "rules.copies": counts(deck, game.rules.all_cards()),
        }
        for place, other in list(enumerate(order))[1:]:
            expected |= {
                f"opponent{place}.seated": [1],
                f"opponent{place}.partner": [other in game.rules.side_of(seat)],
                f"opponent{place}.cards": [view.hand_sizes[other]],
                f"opponent{place}.exposed": [other in view.exposed],
                f"opponent{place}.known": counts(deck, view.known_cards[other]),
            }
        assert {name: seen[name] for name in expected} == expected, game.rules
    assert phases >= {*PHASES, "offer"}


def test_what_is_said_to_be_proved_is_true(positions):
    told = dict.fromkeys(("wild", "suit", "rank", "held", "held_by_others"), 0)
    for game, seat in positions:
        seen, deck, others = parts(game.view(seat)), game.rules.deck, []
        for place in range(1, game.players):
            others += (hand := game.hand((seat + place * game.direction) % game.players))
            plain = [card for card in map(deck.card, hand) if not card.wild]
            held = {
                "wild": [len(hand) - len(plain)],
                "suit": [sum(card.suit == suit for card in plain) for suit in deck.suits],
                "rank": [sum(card.rank == rank for card in plain) for rank in deck.ranks[:13]],
            }
            for name, cards in held.items():
                ruled_out = seen[f"opponent{place}.proved_{name}"]
                assert (np.add(ruled_out, cards) <= len(hand)).all(), game.rules
                told[name] += any(ruled_out)
            assert (np.array(held["suit"]) >= seen[f"opponent{place}.proved_held"]).all()
            told["held"] += any(seen[f"opponent{place}.proved_held"])
        assert (np.array(counts(deck, others)) >= seen["held_by_others"]).all()
        told["held_by_others"] += any(seen["held_by_others"])
    assert min(told.values()) > 10, told


@pytest.mark.parametrize(("card", "lacked", "held"), [("r1", 2, 0), ("y1", 0, 1)])
def test_a_challenge_proves_that_the_covered_colour_is_lacked_or_held(card, lacked, held):
    game = stacked("uno", [f"draw4 r7 {card}", "b1 b2 b3"], "y4", draw4="challenge")
    assert parts(play(game, "draw4:red").view(1))["covered_suit"] == [0, 1, 0, 0]
    seen = parts(play(game, "challenge").view(1))
    assert seen["opponent1.proved_suit"] == [0, lacked, 0, 0]
    assert seen["opponent1.proved_held"] == [0, held, 0, 0]


def test_a_draw_proves_a_lack_in_a_deck_without_some_suits():
    game = stacked("crazy-eights", ["5D 6D", "9H 9C"], "4H", "AH", suits="C D H")
    seen = parts(play(game, "draw").view(1))
    assert (seen["opponent1.proved_suit"][2], seen["opponent1.proved_rank"][3]) == (2, 2)


def test_what_a_set_has_gathered():
    hands = ["r-skip b-skip y-skip r1", "y1 y2 y3 y4", "g1 g2 g3 g4"]
    seen = parts(play(stacked("uno", hands, "r5", sets=True), "red-skip", "blue-skip").view(0))
    assert (seen["skips"], seen["laid_by"], seen["kept"]) == ([2], [0], [2])
    hands[0] = "r-reverse b-reverse r2 r1"
    seen = parts(play(stacked("uno", hands, "r5", sets=True), "red-reverse").view(1))
    assert (seen["gathered"], seen["laid_by"]) == ([1, 0, 0, 0], [2])


CHANGES = {
    "players": 6, "hand_size": 3, "decks": 2, "draw_freely": True, "draw_limit": 3,
    "play_drawn": "must", "reshuffle": False, "penalty_skips": False, "stacking": "higher",
    "draw4": "no-suit", "uno_call": "caught", "skip_names_suit": True, "effects": {"5": "again"},
    "start_card": "acts", "last_card": "plain", "seven_zero": True, "sets": True, "jump_in": True,
    "teams": True, "lead": "winner", "ranks": "1 2 3 4 5 wild", "suits": "red blue",
    "values": {"5": 250}, "jokers": 1, "wild": "J",
}  # fmt: skip


@pytest.mark.parametrize("rule", sorted(RULES.keys() - {"max_moves", "wild_on_wild"}))
def test_every_rule_shows(rule):
    usual = make_rules("crazy-eights" if rule in ("jokers", "wild") else "uno", players=4)
    before, after = (
        {name: part for name, part in parts(Game(rules).view(0)).items() if name[:6] == "rules."}
        for rules in (usual, make_rules(usual, **{rule: CHANGES[rule]}))
    )
    assert before != after


def test_the_tally_the_target_and_the_scoreless_games():
    match, agent = Match("uno", target=70_000, seed=0, players=3), wildsuit.load_agent("simple")
    while max(match.game.tally) < 300:
        game = match.next_game() if match.game.over else match.game
        game.play(agent.choose(game.view(game.to_move)))
    view, slices = match.game.view(0), observation_slices(3, "summary")
    row = view.observation("summary")

    def points(name):
        return 512 * (row[slices[f"{name}_high"]] + row[slices[f"{name}_low"]]).item()

    names = ["tally", "opponent1.tally", "opponent2.tally"]
    assert [points(name) for name in names] == [view.tally[n * view.direction] for n in range(3)]
    assert points("rules.target") == 65_535

    worthless = make_rules(ranks="3 4", wild="none", hand_size=2, values={"3": 0, "4": 0})
    match = Match(worthless, target=50, seed=0, max_moves=1)
    for _ in range(3):
        match.game.play(match.game.legal_moves()[0])
        match.next_game()
    assert parts(match.game.view(0))["scoreless"] == [3]


def test_the_history_has_the_latest_turns_of_the_view(positions):
    kinds, filled = ("draw", "pass", "challenge", "catch", "swap"), 0
    for game, seat in positions[::3]:
        view, deck = game.view(seat), game.rules.deck
        order = [(seat + place * view.direction) % view.players for place in range(view.players)]
        rows, turns = view.observation("history")["history"], view.history[-history.MOVES :]
        filled += len(turns) == history.MOVES
        if len(turns) < history.MOVES:
            start = [7, order.index(view.opening.seat), 1 + deck.card_number[view.opening.move]]
            assert rows[-len(turns) - 1, :3].tolist() == start
            assert not rows[: -len(turns) - 1].any()
        for turn, row in zip(turns[::-1], rows[::-1].tolist(), strict=False):
            name, _, suit = turn.move.partition(":")
            laid = name not in kinds
            assert dict(zip(history.COLUMNS, row, strict=True)) == {
                "kind": 6 if laid else 1 + kinds.index(name),
                "seat": order.index(turn.seat),
                "card": laid and 1 + deck.card_number[name],
                "suit": laid and 1 + deck.suits.index(suit or deck.card(name).suit),
                "phase": PHASES.index(turn.phase),
                "called": turn.called,
                "miscalled": turn.miscalled,
                "drawn": 1 + deck.card_number.get(turn.drawn, -1),
                "victim": 0 if turn.victim is None else 1 + order.index(turn.victim),
                "dealt": turn.dealt,
                "fined": turn.fined,
                "skipped": len(turn.skips),
                "reversed": turn.reversed,
                "swapped": 1 + order.index(turn.swapped[1]) if turn.swapped else 0,
                "rotated": turn.rotated,
                "reshuffled": turn.reshuffled,
            }
    assert filled > 10


def test_the_manual_gives_the_columns_limit_and_scale_of_every_slice():
    manual = (ROOT / "docs/observations.md").read_text("utf-8").partition("## Version 0")[0]
    slices, lines = observation_slices(2, "summary"), []
    for name, part in summary.slices_for(2).items():
        block, _, own_name = name.rpartition(".")
        first = slices[name].start - summary.OPPONENTS_START * (block == "opponent1")
        columns = f"{first}-{first + part.columns - 1}" if part.columns > 1 else first
        lines.append(f"| `{own_name}` | {columns} | {part.most} | {Fraction(part.scale)} |")
    for column, (name, most) in enumerate(history.COLUMNS.items()):
        lines.append(f"| `{name}` | {column} | {most} |")
    lines.append(f"{summary.OPPONENTS_START} + {summary.OPPONENT_WIDTH} × (players - 1)")
    lines.append(f"shape ({history.MOVES}, {len(history.COLUMNS)})")
    assert [line for line in lines if line not in manual] == []
