"""Whatever is wrong with `play` or `replay`, the answer is status 2 and one line with the cause."""

import json

import pytest
from seating import play_on, seated

from wildsuit.envs.files.record import MAX_BYTES, Record
from wildsuit.terminal.line_io import MAX_LINE


def assert_refused(result, cause):
    status, _, err = result
    assert status == 2
    assert err.startswith("wildsuit: ") and err.count("\n") == 1
    assert cause in err


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--game", "unoo"], "did you mean 'uno'"),
        (["--players", "1"], "players must be a whole number from 2 to 10"),
        (["--players", "two"], "--players"),
        (["--players", "10"], "use decks=2"),
        (["--players", "2", "--human", "A", "--human", "B", "--human", "C"], "3 players are named"),
        (["--rule", "players=2", *["--human", "A"] * 3], "3 players are named"),
        (["--opponent", "simple"] * 10, "from 2 to 10, not 11"),
        (["--rule", "stackin=true"], "did you mean 'stacking'"),
        (["--rules", "missing.toml"], "missing.toml: No such file"),
        (["--seed", "-1"], "--seed"),
        (["--opponent", "exprt"], "did you mean 'expert'"),
        (["--opponent", ""], "an agent needs"),
        (["--opponent", "missing.safetensors"], "no such file"),
        (["--opponent", "no_such_module:Agent"], "No module named"),
        (["--opponent", "expert:objective=fun"], "objective"),
        (["--human", " "], "a player's name needs 1 to 40 characters"),
        (["--human", "x" * 41], "a player's name needs 1 to 40 characters"),
        (["--human", "Ann", "--watch"], "not allowed with"),
        (["--to", "0"], "--to must be a whole number from 1 to 1,000,000"),
        (["--to", "5.5"], "--to"),
        (["--pace", "-1"], "--pace must be a number from 0 to 10"),
        (["--pace", "nan"], "--pace must be a number from 0 to 10"),
        (["--record", "."], "a folder"),
        (["--record", "new/"], "a folder"),
        (["--record", ""], "an empty name"),
        (["--rules", ""], "an empty name"),
        (["--rules", "two\nlines\x1b[2J"], r"two\nlines\x1b[2J: "),
        (["--results", "--game", ""], "--results"),
        (["--record", "missing/game.json"], "game.json: No such file"),
        (["--record", "x" * 5000], "too long"),
        (["--continue", "--game", "uno"], "--continue takes the rules"),
        (["--results", "--game", "uno"], "--results"),
        (["--games", "--human", "Ann"], "--games takes the rules"),
        (["--practice", "--opponent", "simple"], "takes only --human"),
        (["--results", "--pace", "0"], "--results"),
        (["--oponent", "simple"], "unrecognized arguments"),
    ],
    ids=lambda each: " ".join(each)[:30] if isinstance(each, list) else "",
)
def test_a_bad_flag_is_refused_before_anything_is_written(
    wildsuit, tmp_path, monkeypatch, flags, cause
):
    monkeypatch.chdir(tmp_path)
    assert_refused(wildsuit("play", *flags), cause)
    assert list(tmp_path.iterdir()) == []


def test_record_loses_no_file(wildsuit, tmp_path):
    path = tmp_path / "notes"
    path.write_text("precious")
    assert_refused(wildsuit("play", "--record", path), "is not a record")
    assert path.read_text() == "precious"

    path = tmp_path / "game.json"
    Record(seated("uno").game).save(path)
    old, flags = path.read_text(), ("--opponent", "simple", "--seed", 1, "--record", path)
    wildsuit("play", *flags, typed="quit")
    assert path.read_text() == old
    first, second = play_on(seated(), 3)[:2]
    _, out, _ = wildsuit("play", *flags, typed=f"{first}\n{second}\nundo\nquit")
    (kept,) = tmp_path.glob("game-*")
    assert kept.read_text() == old and f"is now {kept}" in out
    assert Record.load(path).game.rules.game == "crazy-eights"


@pytest.mark.parametrize(
    ("source", "cause"),
    [("raise SystemExit", "SystemExit"), ("raise KeyError", "KeyError"), ("def (", "SyntaxError")],
)
def test_an_agents_file_that_fails_is_named(wildsuit, tmp_path, source, cause):
    (tmp_path / "mine.py").write_text(source)
    result = wildsuit("play", "--opponent", f"{tmp_path}/mine.py:Agent")
    assert_refused(result, "cannot load")
    assert_refused(result, cause)


def test_advise_blames_no_flag_that_was_not_given(wildsuit):
    flags = ["--hand", "4D", "--top", "4C", "--opponents", "5", "--rule", "players=3"]
    assert_refused(wildsuit("advise", *flags), "3 players need 2 sizes")


def test_an_endless_line_is_refused(wildsuit):
    assert_refused(wildsuit("play", typed="x" * (MAX_LINE + 1)), "longer than")


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("1 / 0", "raised ZeroDivisionError"),
        ("exit(0)", "raised SystemExit"),
        ("None", "played the illegal move None"),
        ("'AS AS'", "played the illegal move 'AS AS'"),
    ],
)
def test_a_users_agent_that_fails_is_named_and_the_game_is_kept(wildsuit, tmp_path, body, cause):
    (tmp_path / "mine.py").write_text(f"class Bad:\n    def choose(self, view): return {body}\n")
    typed = play_on(seated(), 1)[0]
    result = wildsuit("play", "--opponent", f"{tmp_path}/mine.py:Bad", "--seed", 1, typed=typed)
    assert_refused(result, f"mine.py:Bad {cause}")
    assert "The game is saved" in result[1]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda text: "", "the file is empty"),
        (lambda text: text[:200], "cut short"),
        (lambda text: "{}", "not a wildsuit-record file"),
        (lambda text: "[" * 100_000, "nested too deeply"),
        (lambda text: text + " " * MAX_BYTES, "larger than the limit"),
        (lambda text: json.dumps(json.loads(text) | {"version": 9}), "needs a newer wildsuit"),
        (lambda text: json.dumps(json.loads(text) | {"moves": ["challenge"]}), "move 1: "),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_replay_refuses_a_bad_record(wildsuit, tmp_path, spoil, cause):
    path = tmp_path / "game.json"
    path.write_text(spoil(json.dumps(Record(seated().game).to_dict())))
    assert_refused(wildsuit("replay", path), cause)


def test_replay_refuses_what_is_not_a_file(wildsuit, tmp_path):
    assert_refused(wildsuit("replay"), "FILE")
    assert_refused(wildsuit("replay", tmp_path / "missing"), "No such file")
    assert_refused(wildsuit("replay", tmp_path), str(tmp_path))


def test_a_records_text_cannot_act_on_the_terminal(wildsuit, tmp_path):
    Record(seated().game, ("\x1b[2J", "[red]x"), "\x1b]0;title\x07").save(tmp_path / "game.json")
    _, out, _ = wildsuit("replay", tmp_path / "game.json")
    assert "\x1b" not in out and "[red]x started with" in out
