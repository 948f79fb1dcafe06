"""Saved games, lifetime results and records: nothing is lost, and nothing runs."""

import errno
import json
import os
import shutil
from pathlib import Path

import pytest
from seating import play_on, seated
from soak_play import soak

from wildsuit.controller.controller import Controller
from wildsuit.controller.results import Rivalry, Score, lifetime
from wildsuit.controller.saves import claim_latest, read_match
from wildsuit.controller.stored import MAX_BYTES
from wildsuit.envs.files.record import Record

FORMATS = Path(__file__).parents[1] / "formats"
AGAINST_SIMPLE = Rivalry("You", "crazy-eights", 2, "simple")
SIMPLE = ("--opponent", "simple", "--seed", 1)


def left_after(moves, **seated_match):
    controller = seated(**seated_match)
    play_on(controller, moves)
    controller.leave()
    return controller


def test_a_continued_match_goes_as_it_would_have(wildsuit, tmp_path):
    twin = seated(target=500)
    typed = [*play_on(twin), "yes"]
    twin.deal_again()
    typed += play_on(twin)
    twin.autosave._file.delete()

    record = "--record", tmp_path / "m.json"
    _, out, _ = wildsuit("play", *SIMPLE, "--to", 500, *record, typed="\n".join(typed[:-3]))
    assert "wildsuit play --continue" in out
    status, out, _ = wildsuit("play", "--continue", *record, typed="\n".join(typed[-3:]))
    assert status == 0
    recorded = {path.name: Record.load(path).game for path in tmp_path.glob("m*.json")}
    assert len(recorded) == 2 and recorded["m.json"].over
    assert recorded["m-2.json"].history == twin.game.history
    assert "You: {}, simple: {}".format(*twin.match.tally) in out
    assert lifetime(pytest.fail)[AGAINST_SIMPLE].games == 4  # The twin's two, and these once each.


def test_bots_are_compiled_before_an_offer_could_show_the_wait(monkeypatch):
    asked = []
    monkeypatch.setattr(
        "wildsuit.controller.bots.move_of", lambda bot, *_, **__: asked.append(bot.name)
    )
    seated("uno-party")
    assert asked == ["simple"]


def test_a_finished_game_is_not_offered(wildsuit, data):
    left_after(None)
    assert list((data / "saved").iterdir()) == [] and len(list(data.glob("finished/*"))) == 1
    assert wildsuit("play", "--continue") == (
        2,
        "",
        "wildsuit: there is no saved game to continue\n",
    )


def test_two_games_at_once_keep_both_saves_and_both_results():
    first, second = seated(seed=1), seated(seed=2)
    play_on(first, 4)
    play_on(second, 4)
    assert claim_latest(pytest.fail) is None  # Neither can be taken over while it is played.
    first.leave()
    seated_match, file = claim_latest(pytest.fail)
    assert seated_match.game.history == first.game.history
    first = Controller(seated_match, file=file)
    play_on(second)
    play_on(first)
    games = [first.game, second.game]
    wins, points = sum(game.winner == 0 for game in games), sum(game.points[0] for game in games)
    assert lifetime(pytest.fail) == {AGAINST_SIMPLE: Score(2, wins, points)}


def full(_descriptor):
    raise OSError(errno.ENOSPC, "No space left on device")


def edited(**fields):
    return lambda text: json.dumps(json.loads(text) | fields)


DAMAGE = {
    "empty": (lambda text: "", "the file is empty"),
    "cut": (lambda text: text[:70], "cut short"),
    "deep": (lambda text: "[" * 100_000, "nested too deeply"),
    "large": (lambda text: text + " " * MAX_BYTES, "larger than the limit"),
    "other": (edited(format="wildsuit-record"), "not a wildsuit-"),
    "newer": (edited(version=3), "needs a newer wildsuit"),
    "no seats": (edited(seats=None), "$.seats"),
    "name": (edited(seats=[{"name": 3, "bot": False}] * 2), "$.seats[0].name"),
    "no name": (edited(seats=[{"name": " ", "bot": False}] * 2), "a player's name needs"),
    "winner": (edited(outcomes=[{"winner": 2, "points": [0, 0]}]), "winner must be"),
    "points": (edited(outcomes=[{"winner": 0, "points": [5, 0]}]), "must sum to zero"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_file_is_named_kept_and_loses_no_other(wildsuit, data, damage):
    spoil, cause = DAMAGE[damage]
    left_after(None)
    left_after(4)
    for folder, flag, survivor in [
        ("results", "--results", "of 1 game"),
        ("saved", "--continue", "after move 4"),
    ]:
        (good,) = (data / folder).glob("*.json")
        bad = good.with_name("bad.json")
        bad.write_text(spoil(good.read_text()))
        os.utime(good, (0, 0))
        status, out, err = wildsuit("play", flag)
        assert status == 0 and survivor in out
        assert f"{bad}: " in err and cause in err and err.count("\n") == 1
        assert bad.exists()


def test_a_full_disk_is_told_once_and_leaves_the_last_good_files(data, tmp_path, monkeypatch):
    controller = Controller(left_after(2).seated_match, record=tmp_path / "game.json")
    files = {path: path.read_bytes() for path in tmp_path.rglob("*.json")}
    with monkeypatch.context() as disk:
        disk.setattr("os.fsync", full)
        play_on(controller, 6)
    notices = controller.autosave.take_notices()
    assert [notice.split(":")[0] for notice in notices] == [
        "The game could not be saved",
        "The record could not be saved",
    ]
    assert all(notice.endswith("No space left on device") for notice in notices)
    assert {path: path.read_bytes() for path in files} == files
    assert not list(tmp_path.rglob("*.tmp"))

    play_on(controller, 7)
    controller.leave()
    assert claim_latest(pytest.fail)[0].game.move_count == 7


def test_results_that_met_a_full_disk_are_written_on_leaving(monkeypatch):
    controller = seated()
    with monkeypatch.context() as disk:
        disk.setattr("os.fsync", full)
        play_on(controller)
    assert lifetime(pytest.fail) == {}
    controller.leave()
    assert lifetime(pytest.fail)[AGAINST_SIMPLE].games == 1


def test_play_goes_on_without_a_data_folder(wildsuit, data):
    typed = "\n".join(play_on(seated(), 6))
    shutil.rmtree(data)
    data.write_text("a file in the folder's place")
    status, out, _ = wildsuit("play", *SIMPLE, typed=typed)
    assert status == 0
    assert out.count("The game could not be saved") == 1
    assert "The game is saved" not in out


def test_a_saved_game_runs_no_code_that_was_not_named_again(wildsuit, data, tmp_path):
    source, ran = tmp_path / "mine.py", tmp_path / "ran"
    source.write_text(
        f"open({str(ran)!r}, 'w').close()\n"
        "class First:\n"
        "    def choose(self, view): return view.legal_moves()[0]\n"
    )
    agent = f"{source}:First"
    left_after(4, bot=agent)
    ran.unlink()
    status, _, err = wildsuit("play", "--continue")
    assert status == 2 and "name it again" in err
    assert not ran.exists()
    assert wildsuit("play", "--continue", "--opponent", agent)[0] == 0
    assert ran.exists()


def test_each_game_is_recorded_and_replays(wildsuit, tmp_path):
    twin, path = seated("uno"), tmp_path / "game.json"
    typed = [*play_on(twin), "yes"]
    first = twin.game
    twin.deal_again()
    typed += [*play_on(twin), "yes"]
    (tmp_path / "game-2.json").write_text("somebody's")
    wildsuit("play", "--game", "uno", *SIMPLE, "--record", path, typed="\n".join(typed))
    assert Record.load(path).game.history == first.history
    assert Record.load(tmp_path / "game-3.json").game.history == twin.game.history
    assert (tmp_path / "game-2.json").read_text() == "somebody's"
    assert not (tmp_path / "game-4.json").exists()

    status, out, _ = wildsuit("replay", path)
    assert status == 0
    assert f"simple started with {' '.join(next(Record(first).replay()).hand(1))}." in out
    assert f"{first.move_count}. {twin.names[first.winner]} played" in out
    assert f"won {max(first.points)} point" in out


def test_the_stored_formats_still_load(wildsuit, data):
    for folder, name in ("saved", "saved-match-v1.json"), ("results", "results-v1.json"):
        (data / folder).mkdir(parents=True)
        shutil.copy(FORMATS / name, data / folder)
    assert (
        "Ann against simple, UNO for 3: won 0 of 1 game (0%), -159.0 points a game"
        in wildsuit("play", "--results")[1]
    )
    assert "Unfinished, move 7. UNO" in wildsuit("play", "--games")[1]
    _, out, _ = wildsuit("play", "--continue", typed="score")
    assert "Game 2, after move 6" in out
    assert "Ann: 0, simple 1: 0, simple 2: 200" in out


def test_a_saved_match_of_version_2_keeps_what_the_coach_noted(wildsuit, data):
    (data / "saved").mkdir(parents=True)
    shutil.copy(FORMATS / "saved-match-v2.json", data / "saved")
    seated_match, file = claim_latest(pytest.fail)
    file.write(seated_match)
    seated_match = read_match(file.path)
    assert (seated_match.taken_back, seated_match.costs) == ({2}, {1: [0.125, None, None]})


def test_an_older_match_of_mau_mau_goes_on_with_jacks_on_jacks(data):
    (data / "saved").mkdir(parents=True)
    shutil.copy(FORMATS / "saved-match-v2-jack-on-jack.json", data / "saved")
    seated_match, _ = claim_latest(pytest.fail)
    assert "JC:C" in seated_match.game.legal_moves()
    assert seated_match.match.rules.wild_on_wild


def test_a_partners_win_counts_and_the_partner_is_no_rival(wildsuit, data):
    (data / "results").mkdir(parents=True)
    shutil.copy(FORMATS / "results-v2.json", data / "results")
    assert wildsuit("play", "--results")[1] == (
        "Ann against simple, UNO for 4 in teams: won 1 of 1 game (100%), +25.5 points a game; "
        "mistakes cost 12.5% of a win a game, in 1 reviewed\n"
    )


def test_a_saved_match_keeps_its_leader():
    controller = seated("uno-official", players=3, target=5000)
    play_on(controller)
    controller.deal_again()
    play_on(controller, 5)
    controller.leave()
    match = claim_latest(pytest.fail)[0].match
    assert (match.game.leader, match.tally) == (1, controller.match.tally)
    assert match.game.history == controller.game.history


def test_a_killed_game_goes_on():
    soak(kills=2, seed=1)  # It asserts, after each kill, that nothing was lost.
