"""The start menu, and your games."""

import shutil

from helpers import ROOT, play, stacked
from screen_reading import (
    cards_on,
    click_on,
    go_through,
    in_event_loop,
    rows_of,
    shown,
    until,
    until_shown,
)
from seating import a_win_thrown_away, play_on, seated

from wildsuit import make_rules
from wildsuit.controller import own_bots, reviews, saves
from wildsuit.controller.lineup import Seat
from wildsuit.controller.stored import StoredSeat
from wildsuit.envs.rules import RULE_NAMES
from wildsuit.envs.rules.presets import PRESETS
from wildsuit.terminal.screens.app import PlayApp
from wildsuit.terminal.screens.house_rules import HouseRules
from wildsuit.terminal.screens.pickers import SuitPicker

WEIGHTS = ROOT / "agents/networks/weights"


async def press_on(pilot, widget, *keys):
    app = pilot.app
    await until(pilot, lambda: app.focused and app.screen.query(widget))
    app.screen.set_focus(app.screen.query_one(widget))
    await pilot.press(*keys)


async def started(pilot):
    await until(pilot, lambda: pilot.app.controller)
    return pilot.app.controller


def left_in_mid_game(moves):
    controller = seated("uno")
    play_on(controller, moves)
    controller.leave()
    return controller


@in_event_loop
async def test_the_menu_sets_up_the_game_rules_seats_and_target():
    async with PlayApp(pace=10).run_test() as pilot:
        await press_on(pilot, "#game", "right", "down", "left", "down", "right")
        await press_on(pilot, "#name-0", *"[b]qr")
        await press_on(pilot, "#seat-1", "right", "right")
        await press_on(pilot, "#seat-2", "left")
        await click_on(pilot, "House rules")
        await press_on(pilot, "#stacking", "right", "enter")
        await until_shown(pilot, "Stack penalties: yes")
        await click_on(pilot, "New game")
        lineup = (await started(pilot)).lineup
        await until_shown(pilot, "Pass the keyboard to [b]qr")
    assert lineup.rules == make_rules("uno", players=3, stacking=True)
    assert lineup.seats == (Seat("[b]qr"), Seat("simple", bot=True), Seat("Player 3"))
    assert lineup.target == 1000

    async with PlayApp(pace=10).run_test() as pilot:  # The next start remembers all of it.
        await until_shown(pilot, "Stack penalties: yes")
        await click_on(pilot, "New game")
        assert (await started(pilot)).lineup == lineup


@in_event_loop
async def test_a_first_game_is_easy_and_guided_and_survives_a_damaged_setup(data):
    data.mkdir()
    (data / "setup.json").write_text("[red]")
    async with PlayApp(pace=10).run_test(notifications=True) as pilot:
        await until_shown(pilot, "skipped the last set-up")
        pilot.app.clear_notifications()
        await pilot.press("enter")
        await until_shown(pilot, "New here?")
        assert pilot.app.controller.names == ["You", "beginner"]


@in_event_loop
async def test_ten_bots_can_be_watched_and_get_a_second_deck():
    async with PlayApp(pace=10).run_test() as pilot:
        await press_on(pilot, "#players", "left")
        await press_on(pilot, "#seat-8", "down")
        await until(pilot, lambda: pilot.app.focused.id == "seat-9")
        await until_shown(pilot, "Seat 10")
        await click_on(pilot, "Watch bots")
        lineup = (await started(pilot)).lineup
    assert (lineup.rules.players, lineup.rules.decks, lineup.people) == (10, 2, [])


@in_event_loop
async def test_what_cannot_be_played_is_refused_in_place():
    async with PlayApp(pace=0).run_test() as pilot:
        await click_on(pilot, "House rules")
        await press_on(pilot, "#draw_limit", "right", "enter")
        await until_shown(pilot, "cannot go with")
        await pilot.press("escape")
        await press_on(pilot, "#seat-1", "left", "left", "enter")
        await until_shown(pilot, "an agent needs 1 to")
        await press_on(pilot, "#name-1", *"[x].y", "enter")
        await until_shown(pilot, "[x].y: no such file or folder")
        assert pilot.app.controller is None


@in_event_loop
async def test_recent_bots_are_picked_by_name(data, tmp_path):
    for run, game in ("gone", "uno"), ("a/[b]x", "crazy-eights"), ("b/[b]x", "uno"):
        (tmp_path / run).mkdir(parents=True)
        shutil.copy(WEIGHTS / f"{game}.safetensors", tmp_path / run / "bot.safetensors")
        own_bots.note_run(tmp_path / run, game)
    shutil.rmtree(tmp_path / "gone")
    (data / "bots" / "bad.json").write_text("{")
    async with PlayApp(pace=10).run_test(notifications=True) as pilot:
        await until_shown(pilot, "skipped a bot")
        pilot.app.clear_notifications()
        await press_on(pilot, "#seat-1", *["right"] * 5, "left")
        for text, key in [
            ("trained: shipped", "right right"),
            ("for UNO", "enter"),
            ("cannot play", "right"),
            ("yours: a/[b]x", "enter"),
        ]:
            await until_shown(pilot, text)
            await pilot.press(*key.split())
        seat = (await started(pilot)).lineup.seats[1]
    assert seat.name == str(tmp_path / "a/[b]x/bot.safetensors")


@in_event_loop
async def test_every_rule_has_a_line_that_starts_at_each_games_own_value():
    lines, answers = {}, []
    async with PlayApp(pace=0).run_test() as pilot:
        await until_shown(pilot, "New game")
        for game in PRESETS:
            await pilot.app.push_screen(page := HouseRules(game, 2, {}), answers.append)
            lines[game] = {widget.id for widget in page.query("Spinner, Input")}
            page.action_accept()
            await until(pilot, lambda: len(answers) == len(lines))
    assert answers == [{}] * len(PRESETS)
    assert set(RULE_NAMES) - lines["uno"] == {"players", "jokers", "wild"}
    assert set(RULE_NAMES) - lines["mau-mau"] == {"players", "draw4", "skip_names_suit"}


@in_event_loop
async def test_a_deck_is_cut_in_the_menu():
    async with PlayApp(pace=10).run_test() as pilot:
        await click_on(pilot, "House rules")
        await press_on(pilot, "#wild", "right")
        await press_on(pilot, "#suits", "end", "ctrl+u", "c", "space", "h", "enter")
        await click_on(pilot, "New game")
        rules = (await started(pilot)).lineup.rules
    assert rules == make_rules(suits="C H", wild="9")


@in_event_loop
async def test_enter_leads_to_the_game_left_last_and_an_older_one_is_discarded(data):
    left_in_mid_game(4)
    last = left_in_mid_game(2)
    (data / "saved" / "newer.json").write_text("[red]")
    async with PlayApp(pace=10).run_test(notifications=True) as pilot:
        await until(pilot, lambda: pilot.app.focused)
        await go_through(pilot, [("enter", "skipped a game"), ("", "Unfinished, move 5")])
        pilot.app.clear_notifications()
        await go_through(pilot, [("down d", "Press d again"), ("d", "game 1. Unfinished, move 3")])
        assert "move 5" not in shown(pilot.app) and len(list(data.glob("saved/*.json"))) == 2
        await pilot.press("e", "s", "v", "enter")  # Only the last works: it has hidden cards.
        assert (await started(pilot)).game.history == last.game.history


@in_event_loop
async def test_a_game_outlasts_its_score_sheet_to_be_reviewed_exported_and_practised(
    tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    async with PlayApp(seated(a_win_thrown_away()), pace=0).run_test() as pilot:
        await go_through(pilot, [("", "Next game"), ("enter", "game 2"), ("m", "Leaving")])
        await pilot.press("escape")
        await click_on(pilot, "Your games")
        await go_through(
            pilot,
            [("", "simple won"), ("enter", "Blunder"), ("escape e", "Wrote"), ("m", "Practice")],
        )
        assert {path.suffix for path in tmp_path.glob("wildsuit-*")} == {".json", ".html"}
        for keys, verdict, left in (
            ("enter", "Not solved", "1 puzzle"),
            ("right enter", "Solved", "None"),
        ):
            await click_on(pilot, "Practice")
            await until_shown(pilot, "Your turn")
            assert cards_on(rows_of(pilot.app), make_rules().deck) == {"4H", "5H", "JH"}
            await go_through(pilot, [(keys, verdict), ("enter", left)])


@in_event_loop
async def test_a_puzzles_suit_picker_has_no_hint():
    game = play(stacked("uno", ["draw4 y8", "b1 b2"], "r1", max_moves=1), "draw4:red uno")
    seated(game).leave()
    path = reviews.path_of(saves.finished()[0].stem)
    mistake = reviews.Mistake(0, 0, "suit", 0.4, "new")
    reviews.write(
        path, reviews.GameReview("uno", [StoredSeat("You", False)] * 2, False, True, [mistake])
    )
    async with PlayApp(pace=0).run_test() as pilot:
        await click_on(pilot, "Practice")
        await go_through(pilot, [("", "Your turn"), ("enter", "Which colour"), ("h", "Which")])
        assert isinstance(pilot.app.screen, SuitPicker)


@in_event_loop
async def test_a_second_match_does_not_overwrite_the_first_ones_record(tmp_path):
    async with PlayApp(pace=10, record=tmp_path / "game.json").run_test() as pilot:
        for _ in range(2):
            await click_on(pilot, "New game")
            await until_shown(pilot, "Your turn")
            pilot.app.controller.play(pilot.app.controller.game.legal_moves()[0])
            await pilot.press("m")
    assert {path.name for path in tmp_path.glob("*.json")} == {"game.json", "game-2.json"}
