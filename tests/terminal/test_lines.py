"""`wildsuit play` line by line."""

import io
import os
import subprocess
import sys
from types import SimpleNamespace

import pytest
from helpers import play, stacked
from seating import (
    SECRET_OFFERS,
    cards_named,
    play_on,
    seated,
    twin_held_or_not,
    with_and_without_an_offer,
)

from wildsuit.controller.controller import Controller
from wildsuit.controller.saves import claim_latest
from wildsuit.controller.turn_loop import drew_in_vain
from wildsuit.envs.files.record import Record
from wildsuit.envs.rules.presets import PRESETS
from wildsuit.terminal.line_io import LineIO
from wildsuit.terminal.lines import LineGame

SIMPLE = ("--opponent", "simple", "--seed", 1)


@pytest.fixture
def converse(capsys, monkeypatch):
    """Play a controller's match with these lines of input, and give the output."""

    def run(controller, *lines, interactive=False, pace=0):
        monkeypatch.setenv("COLUMNS", "80")
        monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{line}\n" for line in lines)))
        line_io = LineIO()
        line_io.interactive = interactive
        LineGame(controller, line_io, pace).run()
        return capsys.readouterr().out

    return run


@pytest.mark.parametrize("game", ["crazy-eights", "uno", "uno-classic", "crazy-eights-classic"])
def test_two_games_are_scored_and_tallied(wildsuit, game):
    twin = seated(game)
    typed = [*play_on(twin), "yes"]
    first = twin.game
    twin.deal_again()
    typed += [*play_on(twin), "no"]
    status, out, err = wildsuit("play", "--game", game, *SIMPLE, typed="\n".join(typed))
    assert (status, err) == (0, "")
    assert "No move made" not in out
    won = [sum(max(each.points[seat], 0) for each in (first, twin.game)) for seat in (0, 1)]
    assert f"Tally after 2 games. You: {won[0]}, simple: {won[1]}" in out
    assert f"Overall winner: {'you' if won[0] > won[1] else 'simple'}, with {max(won)}" in out


@pytest.mark.parametrize("game", ["crazy-eights", "uno"])
def test_no_hidden_card_is_named_before_the_game_ends(wildsuit, game):
    twin = seated(game, players=3)
    typed = play_on(twin)[:-1]
    _, out, _ = wildsuit("play", "--game", game, "--players", 3, *SIMPLE, typed="\n".join(typed))
    known = set()
    for position, prompt in zip(
        (g for g in Record(twin.game).replay() if g.to_move == 0 and not drew_in_vain(g.view(0))),
        out.split("Your move:")[:-1],
        strict=True,
    ):
        known |= {*position.hand(0), *position.discards}
        assert set(position.hand(0)) <= cards_named(prompt, position.rules.deck) <= known


def test_the_losers_hand_is_added_up(converse):
    game = stacked("crazy-eights", ["2H", "8S"], "5H", "KD AC")
    out = converse(seated(game), "two of hearts")
    assert "simple took 2 cards" in out
    assert "simple: AC (1) + KD (10) + 8S (50) = 61" in out
    assert "You won 61 points." in out


@pytest.mark.parametrize(
    ("typed", "reason"),
    [
        ("banana", "'banana' is not a move"),
        ("3C", "you do not hold 3C"),
        ("KD", "KD does not match 5H"),
        ("draw", "you cannot draw now, because you have a card to play"),
        ("4h uno", "this game has no call"),
        ("\x1b[2J[red]", r"'\x1b[2J[red]' is not a move"),
        ("4" * 20_000, "is not a move"),
    ],
    ids=lambda text: ascii(text[:12]),
)
def test_a_bad_move_says_why_and_costs_nothing(converse, typed, reason):
    controller = seated(stacked("crazy-eights", ["4H KD", "9S 9C"], "5H"))
    out = converse(controller, typed)
    assert reason in out
    assert "\x1b" not in out
    assert controller.game.history == []


def test_a_wild_asks_for_its_suit_until_it_gets_one(converse):
    controller = seated(stacked("crazy-eights", ["8S KD", "9S 9C"], "5H"))
    out = converse(controller, "8s", "back", "8s", "purple", "?", "h")
    assert "'purple' is not a suit" in out
    assert controller.game.history[0].text == "8S:H"


@pytest.mark.parametrize(
    ("lines", "told", "left"),
    [
        (["UNO red 5"], 'You called "UNO!"', 1),
        (["r5"], "You forgot to call UNO and took 2 cards.", 3),
        (["w uno", "green"], "You played wild and named green.", 1),
        (["w", "green uno"], 'You called "UNO!"', 1),
    ],
)
def test_the_call_is_typed_with_the_move(converse, lines, told, left):
    controller = seated(stacked("uno", ["r5 wild", "b1 b2"], "r1", "y3 y4 y6"))
    assert told in converse(controller, *lines)
    assert len(controller.game.hand(0)) == left


def test_help_rules_score_and_hint_cost_nothing(converse):
    controller = seated(stacked("crazy-eights", ["4H 5C KD", "9S 9C 9D"], "5H"))
    out = converse(controller, "help", "rules", "score", "hint", "quit", "4H")
    assert "Add the suit to a wild" in out
    assert "Queen of spades: the next player takes 5 cards" in " ".join(out.split())
    assert "Tally after 0 games" in out
    assert {line.split()[-1] for line in out.splitlines() if "% ±" in line or "% +-" in line} == {
        "4H",
        "5C",
    }
    assert controller.game.history == []


def test_a_hand_is_hidden_before_the_keyboard_is_passed(converse):
    controller = seated(stacked("crazy-eights", ["4H KD", "9S 9H"], "5H"), ["Ann", "Bo"])
    out = converse(controller, "", "4H", "", "", interactive=True)
    before, anns, bos = out.split("\x1b[3J")
    deck = controller.game.rules.deck
    assert cards_named(before, deck) == {"5H"}
    assert cards_named(anns, deck) == {"5H", "4H", "KD"}
    assert cards_named(bos, deck) == {"4H", "9S", "9H"}
    assert bos.startswith("Pass the keyboard to Bo")


def test_names_are_shown_as_typed(wildsuit):
    names = ("--human", "[red]x[/] :smile:", "--human", "\x1b[31mBo")
    _, out, _ = wildsuit("play", *names, "--seed", 1)
    assert r"for [red]x[/] :smile: and \x1b[31mBo." in out


def test_a_watched_match_runs_to_its_target(wildsuit):
    status, out, _ = wildsuit("play", "--watch", "--to", 150, *SIMPLE)
    tallies = [line for line in out.splitlines() if line.startswith("Tally")]
    best = [max(int(part.split()[-1]) for part in line.split(", ")) for line in tallies]
    assert status == 0
    assert best[-3] < 150 <= best[-2] == best[-1]
    assert "Overall winner" in out


def test_a_screen_reader_gets_words_only(wildsuit):
    assert "│" in wildsuit("play", *SIMPLE)[1] or "|" in wildsuit("play", *SIMPLE)[1]
    assert not set(wildsuit("play", "--no-pictures", *SIMPLE)[1]) & set("│|")


def test_the_command_runs_in_a_c_locale_without_torch():
    script = (
        "import sys; from wildsuit.commands import main; status = main(['play', '--seed', '1']); "
        "sys.exit(status or 'torch' in sys.modules or 'textual' in sys.modules)"
    )
    done = subprocess.run(
        [sys.executable, "-c", script],
        input=b"\xff\xfe\nquit\n",
        capture_output=True,
        env=os.environ | {"LC_ALL": "C", "PYTHONIOENCODING": "ascii"},
    )
    assert done.returncode == 0, done.stderr
    assert b"+-------+" in done.stdout
    assert b"is not a move" in done.stdout


def test_a_drawn_card_that_cannot_be_played_needs_no_pass(converse):
    controller = seated(stacked("uno", ["b5 b6", "r2 g2"], "r1", "y3 r9"))
    out = converse(controller, "draw", "pass", "draw")
    assert [turn.move for turn in controller.game.history] == ["draw", "pass", "red-2", "draw"]
    assert "You got yellow-3.\nYou passed." in out
    assert "That pass has been made for you." in out and "No move made" not in out


def test_a_person_without_a_name_is_spoken_to_in_good_english(converse):
    out = converse(seated(stacked("uno", ["r5 b6", "r2 g2"], "r1"), ["Ann", "You"]), "r5 uno")
    assert "UNO with house rules for Ann and you." in out
    assert "Next: you have 2 cards." in out


@pytest.mark.parametrize("rule", SECRET_OFFERS)
def test_a_bots_declined_offer_changes_neither_a_line_nor_its_time(converse, monkeypatch, rule):
    now, timed = [0.0], []

    def sleep(seconds):
        now[0] += seconds

    clock = SimpleNamespace(monotonic=lambda: now[0], sleep=sleep)
    monkeypatch.setattr("wildsuit.controller.turn_loop.time", clock)
    monkeypatch.setattr("wildsuit.terminal.lines.time", clock)
    monkeypatch.setattr(LineIO, "say", lambda _, line="", style="": timed.append((now[0], line)))
    transcripts, offers = [], []
    for controller, bot in with_and_without_an_offer(rule, lambda: sleep(0.2)):
        now[0], timed[:] = 0.0, []
        converse(controller, controller.game.legal_moves()[0], pace=1)
        transcripts.append([(round(when, 6), line) for when, line in timed])
        offers.append(bot.offers)
    assert offers == [1, 0]
    assert transcripts[0] == transcripts[1]
    assert any("took 2 cards" in str(line) for _, line in timed)


def test_a_persons_declined_offer_is_followed_by_the_effect_once(converse):
    game = stacked("uno", ["r+2 b+2 y1 y2", "g1 g2 g3 g4"], "r1", sets=True)
    before, after = converse(seated(game), "r+2", "pass").split("Add another draw2, or pass.")
    assert before.count("You played red-draw2.") == 1 and "took" not in before
    assert after.count("simple took 2 cards") == 1
    assert "played" not in after and "passed" not in after


@pytest.mark.parametrize(
    ("rule", "answers"), [("jump_in", [""]), ("jump_in", ["bo", "pass", "no"]), ("sets", ["pass"])]
)
def test_several_people_are_asked_the_same_whoever_holds_the_card(converse, rule, answers):
    public = []
    for controller in twin_held_or_not(rule):
        out = converse(controller, "", "r+2", *answers, "", interactive=True)
        assert controller.game.hand_sizes == [2, 5]  # No card was laid, and no line was left over.
        assert "No move made" not in out and "not an answer" not in out
        screens = out.split("\x1b[3J")
        public.append(
            [screen.partition("(jump NAME")[0] for screen in screens if "(jump" in screen]
        )
    assert public[0] == public[1] and "took" not in str(public)
    assert len(public[0]) == sum(answer != "pass" for answer in answers)


@pytest.mark.parametrize(
    ("script", "moves"),
    [
        ("r5 / r2", "0:red-5 2:pass 1:red-2"),
        ("r5 / no / r2", "0:red-5 2:pass 1:red-2"),
        ("r5 / jump Di / jump Bo / pass / jump cy / r5 / r8", "0:red-5 2:red-5 0:red-8"),
    ],
)
def test_a_script_claims_a_jump_in_or_leaves_the_answer_out(converse, script, moves):
    game = stacked("uno", ["r5 r8 y3 y4", "r2 g2 g3 g4", "r5 b1 b2 b3"], "r1", jump_in=True)
    out = converse(seated(game, ["Ann", "Bo", "Cy"]), *script.split(" / "))
    assert " ".join(f"{turn.seat}:{turn.text}" for turn in game.history) == moves
    assert "No move made" not in out and ("'jump Di' is not an answer" in out) == ("Di" in script)


def test_a_game_that_is_continued_asks_again_whoever_holds_the_card(converse):
    for controller in twin_held_or_not():
        converse(controller, "r+2")
        seated_match, file = claim_latest(pytest.fail)
        out = converse(Controller(seated_match, file=file))
        assert "jump in on red-draw2?" in out and "took" not in out


def test_a_late_call_counts_until_the_next_move_and_is_recorded(converse, tmp_path):
    def table(*people):
        return seated(stacked("uno-official", ["r5 y1", "r2 g2"], "r1", "y3 y4 y6"), people)

    controller = Controller(table("Ann", "Bo").seated_match, record=tmp_path / "game.json")
    out = converse(controller, "r5", "uno", "catch")
    assert "came in time" in out and "you cannot catch now" in out
    (record,) = tmp_path.glob("*.json")
    assert [turn.text for turn in Record.load(record).game.history] == ["red-5 uno"]
    assert "No call made: it is too late" in converse(table("You"), "r5", "uno")


def test_a_bot_does_not_catch_a_call_that_came_while_it_waited(converse, monkeypatch):
    monkeypatch.setattr("select.select", lambda inputs, *_: (inputs, [], []))
    controller = seated(stacked("uno-official", ["r5 y1", "r2 g2"], "r1", "y3 y4 y6"))
    converse(controller, "r5", "uno", interactive=True)
    assert [turn.text for turn in controller.game.history] == ["red-5 uno", "red-2 uno"]


@pytest.mark.parametrize(
    ("lines", "told"),
    [(["w uno", "w"], "You won 1 point."), (["w uno", "w uno"], "wrong time and took 2 cards")],
)
def test_a_false_call_gets_one_warning_and_a_last_wild_needs_no_suit(converse, lines, told):
    out = converse(seated(stacked("uno", ["wild", "b1"], "r1")), *lines)
    assert out.count("a false call costs 2 cards") == 1 and told in out and "Which" not in out


@pytest.mark.parametrize("typed", ["swap:2", "2", "Simple 2", "swap with simple 2"])
def test_a_swap_takes_a_seat_or_a_name(converse, typed):
    game = stacked("uno", ["r7 y1 y2", "g1 g2 g3", "b1 b2 b3"], "r1", "y8 y9", seven_zero=True)
    out = converse(seated(game), "r7", "swap", "swap:0", typed)
    assert "You may: swap:1 (simple 1), swap:2 (simple 2)" in out
    assert out.count("No move made: name another seat") == 2
    assert "Known to be with simple 2: yellow-1 yellow-2" in out


def test_a_missed_call_can_be_caught(converse):
    game = play(stacked("uno", ["r5 y1", "g1 g2"], "r1", uno_call="caught"), "r5")
    assert "to catch Ann without the call" in converse(seated(game, ["Ann", "Bo"]), "catch")
    assert (game.hand_sizes, game.to_move) == ([3, 2], 1)


def test_teams_win_and_are_tallied_together(converse):
    game = stacked("uno", ["r5", "g1", "b9", "y3"], "r1", teams=True)
    out = converse(seated(game, target=4), "r5")
    assert "for you and simple 2 against simple 1 and simple 3" in out
    assert "simple 2: blue-9, not counted" in out
    assert "You and simple 2 won 4 points." in out
    assert "You and simple 2: 4, simple 1 and simple 3: 0" in out
    assert "Overall winner: you and simple 2, with 4 points." in out


def test_only_the_decks_own_cards_and_suits_are_suggested(converse):
    game = stacked("mau-mau", ["JC 9D", "10C 10D"], "9H", suits="C D H")
    out = converse(seated(game), "help", "jc")
    assert "such as 9C" in out and "a wild: JC:C" in out
    assert "(clubs/diamonds/hearts, hint or back)" in out


@pytest.mark.parametrize("game", PRESETS)
def test_every_preset_is_watched_recorded_and_replayed(wildsuit, tmp_path, game):
    path = tmp_path / "game.json"
    status, out, err = wildsuit("play", "--game", game, "--watch", *SIMPLE, "--record", path)
    assert (status, err) == (0, "") and "Tally after 1 game" in out
    moves = Record.load(path).game.move_count
    out = wildsuit("replay", path)[1]
    assert f" {moves}. " in out and f" {moves + 1}. " not in out


def test_an_agent_that_answers_in_batches_plays(wildsuit, tmp_path):
    (tmp_path / "mine.py").write_text(
        "class First:\n    def choose_batch(self, turns): return turns.masks.argmax(axis=1)\n"
    )
    flags = "--game", "uno-party", "--watch", "--seed", 1
    status, out, err = wildsuit("play", *flags, "--opponent", f"{tmp_path}/mine.py:First")
    assert (status, err) == (0, "")
    assert 'called "UNO!"' in out and "forgot" not in out


@pytest.mark.parametrize("game", ["uno-party", "pesten", "crazy-eights-tiny"])
def test_a_hint_and_a_review_work_under_the_new_rules(converse, game):
    twin = seated(game, max_moves=8)
    out = converse(seated(game, max_moves=8), "hint", *play_on(twin), "review")
    assert "Win chance  Points" in out and "Reviewing" in out and "No move made" not in out


def test_the_coach_shows_takes_back_reviews_and_lets_a_game_be_tried_again(converse):
    def table():
        return seated(stacked("crazy-eights", ["JH 5H", "5S 9S"], "4H", "KD"))

    out = converse(table(), "undo", "hint", "unseen", "5H", "undo", "JH", "5H", "no")
    assert "you have made no choice yet" in out and "100.0% proved" in out
    assert "Wins by force: nobody can stop 5H." in out and "49 cards that you have not seen" in out
    assert "Game 1 (not in your results), after move 0" in out and "Lifetime" not in out

    answers = ("review", "why", "try", "2", "x", "1", "JH", "5H", "no")
    out = converse(table(), "5H", "draw", *answers)
    assert "Blunder, -" in out and "skill -" in out and "simple never had a choice" in out
    assert "move 2 was not made by you" in out and "'x' is not a move's number" in out
    assert "Trying again, after move 0" in out and "You won 14 points." in out
    assert "won 0 of 1 game" in out and "mistakes cost" in out


def test_a_bots_last_choice_is_explained_and_a_record_is_tried_again(wildsuit, converse, tmp_path):
    game = play(stacked("crazy-eights", ["4S KD", "JS 9S"], "4H"), "4S", "JS", "9S")
    out = converse(seated(game), "why", "no")
    assert "simple held 9S JS" in out and "Wins by force: nobody can stop 9S." in out
    Record(game, ("Ann", "Bo")).save(tmp_path / "game.json")
    _, out, _ = wildsuit("replay", tmp_path / "game.json", "--try", 2, typed="JS\n9S\n")
    assert "Crazy Eights with house rules for expert and Bo" in out and "Bo won 10 points" in out
