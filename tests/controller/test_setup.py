"""The set-up that the menu remembers, and a newcomer's first game."""

import json
import shutil

import pytest
from helpers import FORMATS
from seating import play_on, seated

from wildsuit.controller.lineup import Seat
from wildsuit.controller.setup import Setup, recall, remember


def test_the_stored_format_still_loads(data):
    data.mkdir()
    shutil.copy(FORMATS / "setup-v1.json", data / "setup.json")
    seats = Seat("Ann"), Seat("simple", bot=True), Seat("Bo"), Seat("simple", bot=True)
    assert recall() == Setup("uno-party", {"teams": True, "values": {"0": 10}}, seats, 200)


def test_a_remembered_agent_runs_no_code():
    remember(Setup(seats=(Seat("Ann"), Seat("mine:Agent", bot=True))))
    assert recall().seats == (Seat("Ann"), Seat("beginner", bot=True))


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"version": 2}, "needs a newer wildsuit"),
        ({"game": "unoo"}, "did you mean 'uno'"),
        ({"house_rules": {"players": 3}}, "that of the seats"),
        ({"house_rules": {"game": "uno"}}, "unknown rule"),
        ({"house_rules": {"teams": True}}, "teams needs"),
        ({"target": 0}, "the score to play to"),
    ],
)
def test_a_damaged_setup_is_refused_by_name(data, fields, cause):
    remember(Setup())
    path = data / "setup.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | fields))
    with pytest.raises(ValueError, match=f"setup.json: .*{cause}"):
        recall()


def test_only_a_newcomer_at_a_terminal_meets_the_beginner(wildsuit, monkeypatch):
    def start(*flags):
        out = wildsuit("play", "--plain", "--pace", 0, *flags)[1]
        return out.split(".")[0].split()[-1], "New here?" in out

    assert start() == ("expert", False)  # In a pipe.
    monkeypatch.setattr("wildsuit.terminal.line_io.on_a_terminal", lambda: True)
    assert start() == ("beginner", True)
    assert start("--seed", 1) == ("expert", True)
    play_on(finished := seated())
    finished.leave()
    assert start() == ("expert", False)


def test_line_mode_on_a_terminal_mentions_an_unfinished_match(wildsuit, monkeypatch):
    play_on(controller := seated(bot="beginner", target=5000))
    controller.leave()
    monkeypatch.setattr("wildsuit.terminal.line_io.on_a_terminal", lambda: True)
    assert "for --games or --continue: 1" in wildsuit("play", "--plain", "--to", 5000)[1]
