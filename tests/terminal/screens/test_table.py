"""The full-screen table, played with keys and clicks."""

import re
import threading

import pytest
from helpers import play, stacked
from rich.traceback import Traceback
from screen_reading import cards_on, click_on, in_event_loop, rows_of, shown, until, until_shown
from seating import SECRET_OFFERS, play_on, seated, twin_held_or_not, with_and_without_an_offer
from textual.geometry import Offset

from wildsuit.controller import calls
from wildsuit.controller.saves import claim_latest
from wildsuit.envs.files.record import Record
from wildsuit.terminal.screens.app import PlayApp, ReplayApp
from wildsuit.terminal.screens.dialogs import Cover
from wildsuit.terminal.screens.hand import Hand
from wildsuit.terminal.screens.pickers import SuitPicker
from wildsuit.terminal.screens.score import ScoreScreen


class Overlooked(PlayApp):
    """Checks every frame against what the person at the keyboard may know."""

    def __init__(self, controller):
        super().__init__(controller, pace=0)
        self.at_keyboard = controller.people[0] if len(controller.people) == 1 else None
        self.frames, self.leaks, self.replayed = 0, [], None

    def post_display_hook(self):
        game = self.controller.game
        if game.over:
            return
        if self.replayed != len(game.history):  # Most frames show no new move.
            self.replayed, seats = len(game.history), range(game.players)
            self.past = [(at.top, [*map(at.hand, seats)]) for at in Record(game).replay()]
        known = {top for top, _ in self.past}
        if self.at_keyboard is not None:
            known.update(*(hands[self.at_keyboard] for _, hands in self.past))
        self.frames += 1
        if leaked := cards_on(rows_of(self), game.rules.deck) - known:
            self.leaks.append((leaked, shown(self)))


def asked(app):
    return getattr(app.screen, "asked", None)


async def play_by_keys(pilot):
    """Play the game out, always with the first move that is offered."""
    app = pilot.app
    while True:
        await until(pilot, lambda: asked(app) or isinstance(app.screen, ScoreScreen | Cover))
        if isinstance(app.screen, ScoreScreen):
            return
        if isinstance(app.screen, Cover):
            app.at_keyboard = None
            await until_shown(pilot, "Pass the keyboard")
            app.post_display_hook()
            app.at_keyboard = app.controller.game.to_move
            await pilot.press("space")
            continue
        view = asked(app)
        await until(pilot, lambda v=view: set(v.hand) <= cards_on(rows_of(app), v.rules.deck))
        await pilot.press(*["u"] * calls.may_be_due(view), "enter")
        await until(pilot, lambda v=view: asked(app) is not v)
        if isinstance(app.screen, SuitPicker):
            await until_shown(pilot, " held")
            await pilot.press("enter")
        await until(
            pilot, lambda v=view: asked(app) is not v and type(app.screen) is not SuitPicker
        )


@pytest.mark.parametrize(
    ("game", "people", "players", "seed"),
    [
        ("crazy-eights", ["You"], 2, 1),
        ("uno", ["You"], 3, 4),
        ("crazy-eights", ["Ann", "Bo"], 3, 1),
    ],
)
@in_event_loop
async def test_a_whole_game_shows_no_hidden_card(game, people, players, seed):
    controller = seated(game, people, players=players, seed=seed)
    app = Overlooked(controller)
    async with app.run_test() as pilot:
        await play_by_keys(pilot)
        game = controller.game
        await until_shown(pilot, f"{controller.names[game.winner]} won {max(game.points)} point")
        left = {card for seat in range(players) for card in game.hand(seat)}
        assert left <= cards_on(rows_of(app), game.rules.deck)
    assert not app.leaks
    assert app.frames >= sum(turn.seat in controller.people for turn in game.history) > 5
    assert any(turn.move == "draw" and turn.seat for turn in game.history)
    assert not any(turn.miscalled for turn in game.history)


@in_event_loop
async def test_the_mouse_plays_draws_and_is_told_why_not():
    controller = seated(stacked("crazy-eights", ["8S KD 3C", "9H 9D 6S"], "5H", "4D"))
    async with PlayApp(controller, pace=0).run_test() as pilot:
        await until_shown(pilot, "Your turn")

        async def click_card(card):
            hand = pilot.app.screen.query_one(Hand)
            region = next(region for region, name in hand.places if name == card)
            await pilot.click(offset=hand.region.offset + region.offset + Offset(2, 4))

        await click_card("KD")
        await until_shown(pilot, "No move made: KD does not match 5H with hearts in force.")
        await click_card("8S")
        await click_on(pilot, "♠ spades")
        await until_shown(pilot, "Nothing to play")
        await click_on(pilot, "░" * 7)
        await until(pilot, lambda: controller.game.move_count > 2)
    assert [turn.move for turn in controller.game.history[:3]] == ["8S:S", "6S", "draw"]


@pytest.mark.parametrize(
    ("keys", "move", "left"),
    [
        ("enter", "red-5", 3),
        ("u enter", "red-5 uno", 1),
        ("u u right enter escape left u enter", "red-5 uno", 1),
        ("right enter x u 2", "wild:yellow uno", 1),
        ("right enter g u enter", "wild:green uno", 1),
    ],
)
@in_event_loop
async def test_the_call_and_the_colour_have_keys(keys, move, left):
    controller = seated(stacked("uno", ["r5 wild", "b1 b2"], "r1", "y3 y4 y6"))
    async with PlayApp(controller, pace=10).run_test() as pilot:
        await until_shown(pilot, "Press u first")
        await pilot.press(*keys.split())
        await until(pilot, lambda: controller.game.history)
    assert (controller.game.history[0].text, len(controller.game.hand(0))) == (move, left)


@in_event_loop
async def test_a_draw_4_can_be_challenged():
    controller = seated(stacked("uno-classic", ["draw4 r5 r6", "b1 b2 b3"], "r1"), ["Ann", "Bo"])
    controller.play("draw4:green")
    async with PlayApp(controller, pace=0).run_test() as pilot:
        await click_on(pilot, "Space shows")
        await until(
            pilot, lambda: "c Challenge" in shown(pilot.app) and "q Quit" in shown(pilot.app)
        )
        await pilot.press("c")
        await until_shown(pilot, "The challenge succeeded.")
    assert controller.game.hand_sizes == [6, 3]


@in_event_loop
async def test_help_rules_and_hint_are_one_key_away():
    controller = seated(stacked("crazy-eights", ["4H 8C KD", "9S 9C 9D"], "5H"))
    async with PlayApp(controller, pace=0).run_test() as pilot:
        await until_shown(pilot, "Your turn")
        for keys, text in [
            ("h", "8♣ for "),
            ("question_mark", "At the table"),
            ("r", "The rules of Crazy Eights"),
        ]:
            await pilot.press(keys)
            await until_shown(pilot, text)
    assert controller.game.history == []


@in_event_loop
async def test_ten_players_and_thirty_cards_fit_and_follow_a_resize():
    controller = seated("uno", players=10, decks=2, hand_size=14, seed=3)
    while len(controller.game.hand(0)) < 30:  # False calls bring cards quickly.
        move = controller.game.legal_moves()[0]
        controller.play(move if controller.bot_to_move else f"{move} uno")
    while controller.bot_to_move:
        controller.play(controller.bots_choice()())
    game = controller.game
    async with PlayApp(controller, pace=0).run_test(size=(80, 24)) as pilot:
        await until_shown(pilot, "Your turn")
        hand = pilot.app.screen.query_one(Hand)
        for size in (80, 24), (200, 50), (80, 24):
            await pilot.resize_terminal(*size)
            await until(pilot, lambda s=size: len(rows_of(pilot.app)) == s[1] > hand.region.y > 13)
            await until(pilot, lambda s=size: s[0] - 40 < hand.size.width <= s[0])
            rows = rows_of(pilot.app)
            assert len(hand.places) == len(game.hand(0))
            assert set(game.hand(0)) <= cards_on(rows[hand.region.y :], game.rules.deck)
            seats = "\n".join(rows[:8])
            assert all(name in seats for name in controller.names)
            assert all(f"{count} cards" in seats for count in game.hand_sizes)
        for size in (40, 12), (1, 1), (80, 24):
            await pilot.resize_terminal(*size)
        await until_shown(pilot, "Your turn")


@in_event_loop
async def test_a_hand_too_large_for_the_screen_scrolls():
    controller = seated("uno", decks=2, hand_size=70)
    async with PlayApp(controller, pace=0).run_test() as pilot:
        await until_shown(pilot, "more")
        hand, seen = pilot.app.screen.query_one(Hand), set()
        for key in ["up"] * 3 + ["down"] * 3:
            await pilot.press(key)
            await pilot.pause()
            seen |= cards_on(rows_of(pilot.app)[hand.region.y :], controller.game.rules.deck)
    assert seen == set(controller.game.hand(0))


@in_event_loop
async def test_without_unicode_or_colour_suits_and_marks_still_show(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    controller = seated(stacked("crazy-eights", ["4H 5C KD", "9S 9C 9D"], "5H"), ["[red]Zoë"])
    app = PlayApp(controller, pace=0, unicode=False)
    async with app.run_test() as pilot:
        for key, text in [("x", "[red]Zoe"), ("f1", "At the table"), ("f2", "The deal")]:
            await pilot.press(key)
            await until_shown(pilot, text)
            assert shown(app).isascii()
            styles = {s.style for strip in app.screen._compositor.render_strips() for s in strip}
            colours = {colour for s in styles if s for colour in (s.color, s.bgcolor) if colour}
            assert all(colour.is_default for colour in colours)
            if key == "x":
                assert all(sign in shown(app) for sign in ("#C ", "|D ", "|H ", "^^^", " * "))


@in_event_loop
async def test_the_screen_answers_and_quits_while_a_bot_thinks():
    controller = seated(stacked("crazy-eights", ["4H KD", "9H 9C"], "5H"))
    thinking, allowed = threading.Event(), threading.Event()

    class Slow:
        def choose(self, view):
            thinking.set()
            allowed.wait()
            return "9H"

    controller._bots[1] = Slow()
    app = PlayApp(controller, pace=0)
    async with app.run_test() as pilot:
        await until_shown(pilot, "Your turn")
        await pilot.press("enter")
        await until(pilot, thinking.is_set)
        await pilot.press("f1")
        await until_shown(pilot, "At the table")
        await pilot.press("ctrl+c")
    allowed.set()
    assert isinstance(app.failure, KeyboardInterrupt)
    assert app.leave() == ["The game is saved. To go on with it: wildsuit play --continue"]
    assert claim_latest(pytest.fail)[0].game.move_count == 1


@in_event_loop
async def test_a_key_that_is_not_utf8_ends_with_one_message():
    app = PlayApp(seated(), pace=0)
    async with app.run_test():
        try:
            b"\xe9A".decode()
        except UnicodeDecodeError:
            app.panic(Traceback())  # As the thread that reads the keyboard does.
    assert "not UTF-8" in str(app.failure)


@in_event_loop
async def test_a_bot_that_cannot_move_is_named():
    controller = seated(people=[])
    controller._bots[0] = type("Cheat", (), {"choose": lambda self, view: "challenge"})()
    app = PlayApp(controller, pace=0)
    async with app.run_test() as pilot:
        await until(pilot, lambda: app.failure)
    assert "simple 1 played the illegal move 'challenge': you cannot" in str(app.failure)


@in_event_loop
async def test_the_score_leads_to_the_review_the_next_game_and_the_overall_winner():
    game = stacked("crazy-eights", ["4H", "8S"], "5H")
    controller = seated(game, target=500)
    async with PlayApp(controller, pace=0).run_test() as pilot:
        await until_shown(pilot, "Your turn")
        for key, text in [
            ("enter", "In the lead: you, with 50 points. First to 500 wins."),
            ("v", "Every move was forced"),
            ("escape", "You won 50 points."),
            ("s", "after move 0 of 1"),
            ("escape", "You won 50 points."),
            ("n", "game 2"),
            ("m", "Tally after 1 game (first to 500). You: 50, simple: 0"),
            ("escape", "Your games"),
            ("enter", "Unfinished, move 1."),
        ]:
            await pilot.press(key)
            await until_shown(pilot, text)


@in_event_loop
async def test_a_record_is_stepped_through():
    controller = seated("uno", seed=2)
    play_on(controller)
    game, deck = controller.game, controller.game.rules.deck
    positions = [each.copy() for each in Record(game).replay()]
    app = ReplayApp(Record(game, ("[b]Ann", "Bo"), "a [i]note"))
    async with app.run_test() as pilot:
        for key, place in [("left", 0), ("right", 1), ("end", -1), ("right", -1), ("left", -2)]:
            await pilot.press(key)
            position = positions[place]
            await until_shown(pilot, f"after move {position.move_count} of {game.move_count}")
            hand = [] if position.over else position.hand(position.to_move)
            assert cards_on(rows_of(app)[14:], deck) == set(hand)
        assert "[b]Ann" in shown(app) and "a [i]note" in shown(app)
        await pilot.press("a")
        await until_shown(pilot, "All hands")
        assert {*position.hand(0), *position.hand(1)} <= cards_on(rows_of(app), deck)


@in_event_loop
async def test_h_in_the_suit_picker_is_a_hint_that_leaves_the_seats_in_sight():
    controller = seated(stacked("crazy-eights", ["8S KD 3D", "9H 9D 6S"], "5H", suits="D H S"))
    async with PlayApp(controller, pace=0).run_test() as pilot:
        await until_shown(pilot, "Your turn")
        await pilot.press("enter")
        await until_shown(pilot, "Which suit")
        assert "clubs" not in shown(pilot.app)
        await pilot.press("h")
        await until_shown(pilot, "8♠ for hearts")
        assert shown(pilot.app).count("3 cards") == 2
        await pilot.press("escape", "d")
        await until_shown(pilot, "Which suit")
    assert controller.game.history == []


@in_event_loop
async def test_the_arrows_step_through_a_record_under_an_open_page():
    game = play(stacked("crazy-eights", ["4H KD", "9H 9C"], "5H"), "4H", "9H")
    async with ReplayApp(Record(game, ("Ann", "Bo"))).run_test() as pilot:
        for keys, text in [
            ("a", "Ann: K♦ 4♥"),
            ("right", "after move 1 of 2"),
            ("right", "Bo: 9♣  "),
            ("escape h", "│ draw "),
            ("left", "│ 9♥"),
        ]:
            await pilot.press(*keys.split())
            await until_shown(pilot, text)


@in_event_loop
async def test_the_review_hides_the_frame_of_the_score():
    controller = seated(play(stacked("crazy-eights", ["4H", "8S"], "5H"), "4H"))
    async with PlayApp(controller, pace=0).run_test() as pilot:
        await until_shown(pilot, "Step through")
        await pilot.press("v")
        await until_shown(pilot, "Every move was forced")
        assert shown(pilot.app).count("╭") == 1


@in_event_loop
async def test_the_search_warms_up_while_the_player_looks_at_the_hand(monkeypatch):
    hands, controller = [], seated()
    app = PlayApp(controller, pace=0)

    def start():
        hands.append(cards_on(rows_of(app), controller.game.rules.deck))

    monkeypatch.setattr("wildsuit.controller.warm_up.start", start)
    async with app.run_test() as pilot:
        await until(pilot, lambda: hands)
    assert hands[0] >= set(controller.game.hand(0)) and controller.game.history == []


@pytest.mark.parametrize("rule", SECRET_OFFERS)
@in_event_loop
async def test_a_bots_declined_offer_is_in_no_frame(rule):
    asked_now, answer = threading.Event(), threading.Event()
    matches = with_and_without_an_offer(rule, lambda: (asked_now.set(), answer.wait()))
    (controller, _), (twin, _) = matches
    ends = []
    for each in controller, twin:
        async with PlayApp(each, pace=0).run_test() as pilot:
            await until(pilot, lambda: "Your turn" in shown(pilot.app))
            await pilot.press("enter")
            if each is controller:
                await until(pilot, asked_now.is_set)
                await pilot.pause()
                during = shown(pilot.app)
                answer.set()
            await until(pilot, lambda e=each: asked(pilot.app) and e.game.move_count > 1)
            await pilot.press("l")
            await until_shown(pilot, "1. You played")
            ends.append(shown(pilot.app))
    # While the bot is asked, the table is as it was before the card was laid.
    assert "red-draw2." not in during and "waits" not in during
    assert ("▶You" if rule == "jump_in" else "▶simple 2") in during
    assert ends[0] == ends[1] and "took 2 cards" in ends[0]


@in_event_loop
async def test_what_several_people_all_see_does_not_tell_who_holds_the_twin():
    class Watched(PlayApp):
        def post_display_hook(self):
            if self.controller.game.history and self.controller.at_keyboard is None:
                frames[-1].add(shown(self))

    frames = []
    for controller, look in zip(twin_held_or_not(), ("jump in, or", "nothing to lay"), strict=True):
        frames.append(set())
        async with Watched(controller, pace=0.1).run_test() as pilot:
            for text, key in [
                ("keyboard to Ann", "space"),
                ("Play a card", "enter"),
                ("jump in on red-draw2?", "2"),
                (look, "p"),
                ("jump in on red-draw2?", "enter"),
                ("keyboard to Ann", "q"),
            ]:
                await until_shown(pilot, text)
                assert ("took 2" in shown(pilot.app)) == (key == "q")
                await pilot.press(key)
        assert controller.game.hand_sizes == [2, 5]
    held, not_held = ({row for frame in each for row in frame.split("\n")} for each in frames)
    assert not [row for row in held - not_held if re.search("jump in,|▶Bo|Pass ", row)]


@pytest.mark.parametrize(
    ("game", "told", "left"), [("uno-official", "in time", 1), ("uno", "too late", 3)]
)
@in_event_loop
async def test_a_call_after_the_card_counts_or_is_answered(game, told, left):
    controller = seated(stacked(game, ["r5 y1", "b1 b2"], "r1", "y3 y4 y6"))
    async with PlayApp(controller, pace=10).run_test(notifications=True) as pilot:
        for text, key in ("Your turn", "enter"), ("forgot to call", "u"):
            await until_shown(pilot, text)
            await pilot.press(key)
        await until_shown(pilot, told)
    assert (controller.game.hand_sizes[0], controller.game.exposed) == (left, [])


@in_event_loop
async def test_a_last_wild_ends_the_game_with_no_suit_and_no_fine_for_a_call():
    controller = seated(stacked("uno", ["wild", "b1"], "r1"))
    async with PlayApp(controller, pace=0).run_test(notifications=True) as pilot:
        for text, key in ("Your turn", "u"), ("No call made", "enter"):
            await until_shown(pilot, text)
            await pilot.press(key)
        await until_shown(pilot, "You won 1 point.")


@in_event_loop
async def test_a_jump_in_a_swap_and_a_catch_have_keys():
    hands = ["r7 r7 y1 y2", "g1 g2 g3 g4", "b1 b2 b3 b4"]
    game = stacked("uno", hands, "r1", "y8 y9", jump_in=True, seven_zero=True)
    async with PlayApp(seated(game), pace=0).run_test() as pilot:
        for text, key in [
            ("Your turn", "enter"),
            ("jump in, or pass", "enter"),
            ("[2] simple 2: 4 cards", "escape"),
            ("Choose whose hand", "enter"),
            ("Whose hand do you take", "2"),
        ]:
            await until_shown(pilot, text)
            await pilot.press(key)
        await until_shown(pilot, "You swapped hands with simple 2.")
    assert [turn.move for turn in game.history[:3]] == ["red-7", "red-7", "swap:2"]

    game = play(stacked("uno", ["r5 y1", "g1 g2"], "r1", uno_call="caught"), "r5")
    async with PlayApp(seated(game, ["Ann", "Bo"]), pace=0).run_test() as pilot:
        await click_on(pilot, "Space shows")
        await until_shown(pilot, "Press k to catch Ann")
        await pilot.press("k")
        await until_shown(pilot, "Bo caught Ann")
    assert game.hand_sizes == [3, 2]


@in_event_loop
async def test_a_joker_a_wild_start_card_and_teams_are_shown():
    rules = {"start_card": "acts", "teams": True, "suits": "C D H", "last_card": "any"}
    game = stacked("pesten", ["joker", "3C", "4C", "5C"], "JH", "6C 6D 6H 9C 9D", **rules)
    async with PlayApp(seated(game), pace=0).run_test() as pilot:
        await until_shown(pilot, "Your turn")
        assert all(text in shown(pilot.app) for text in ("joker", "Any card", "team A", "team B"))
        await pilot.press("enter")
        await until_shown(pilot, "partner")
        assert "You and simple 2 won 44 points." in shown(pilot.app)


@in_event_loop
async def test_a_record_has_no_step_for_a_declined_offer():
    game = play(stacked("uno", ["r5 y1 y2", "r5 g1 g2"], "r1", jump_in=True), "r5", "pass", "r5")
    async with ReplayApp(Record(game, ("Ann", "Bo"))).run_test() as pilot:
        await pilot.press("right")
        await until_shown(pilot, "after move 1 of 2")
        assert "Bo held these cards, and chose red-5" in shown(pilot.app)
