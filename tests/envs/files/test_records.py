"""Games saved as JSON, and read back."""

import json
import random

import pytest
from helpers import FORMATS, play_randomly, random_rules, stacked

from wildsuit import Game, make_rules
from wildsuit.envs.files.record import Record

STORED = FORMATS / "record-v1.json"


def stored():
    return json.loads(STORED.read_text())


def completed():
    """The stored record as it is written today, with the house rules and the field added since."""
    return stored() | {
        "version": 3,
        "rules": make_rules(**stored()["rules"]).as_dict(),
        "leader": 0,
        "fines_change_hands": False,
    }


def refusal(path):
    with pytest.raises(ValueError) as refused:
        Record.load(path)
    name, _, cause = str(refused.value).partition(": ")
    assert name == str(path)
    return cause


def test_a_stored_version_1_file_loads_and_is_written_back_the_same(tmp_path):
    record = Record.load(STORED)
    assert (record.names, len(record.game.reshuffles)) == (("north", "east", "south"), 1)
    assert record.game.over
    record.save(tmp_path / "again.json")
    assert json.loads((tmp_path / "again.json").read_text()) == completed()
    assert stored()["rules"].items() <= record.game.rules.as_dict().items()


@pytest.mark.parametrize("version", [2, 3])
def test_a_later_version_loads_and_is_written_as_the_latest(tmp_path, version):
    record = Record.load(FORMATS / f"record-v{version}.json")
    assert (record.game.leader, record.game.winners) == (2, [0, 2])
    assert any(turn.declined for turn in record.game.history)
    record.save(tmp_path / "again.json")
    assert (tmp_path / "again.json").read_text() == (FORMATS / "record-v3.json").read_text()
    assert [game.copy() for game in record.replay()][-1].history == record.game.history


def test_a_game_with_no_suit_in_force_comes_back():
    game = stacked("uno-official", ["r1", "b2"], "wild")
    assert Record.from_dict(Record(game).to_dict()).game.suit is None


def test_a_rule_that_a_file_lacks_has_the_presets_value():
    data = stored()
    del data["rules"]["draw4"]
    assert Record.from_dict(data).to_dict() == completed()


def test_any_game_comes_back_at_any_point(tmp_path):
    rng, reshuffles = random.Random(0), 0
    for seed in range(80):
        rules = random_rules(rng)
        game = Game(rules, seed=seed, leader=seed % rules.players)
        play_randomly(game, rng, moves=rng.choice([0, 7, 150, 150]), miscalls=0.05)
        Record(game).save(tmp_path / "game.json")
        loaded = Record.load(tmp_path / "game.json").game
        assert (loaded.rules, loaded.history) == (game.rules, game.history)
        for seat in range(game.players):
            assert loaded.view(seat).record.tobytes() == game.view(seat).record.tobytes()
        reshuffles += len(game.reshuffles)
    assert reshuffles > 5


def test_replay_goes_through_every_position():
    record = Record.load(STORED)
    games = [game.copy() for game in record.replay()]
    assert [game.move_count for game in games] == list(range(record.game.move_count + 1))
    assert games[-1].points == stored()["result"]["points"]


def test_names_and_notes_stay_text(tmp_path):
    names, note = ('[red]"Zoë"', "\udc80\n"), "{0} \\ ♠"
    Record(Game(seed=0), names, note).save(tmp_path / "game.json")
    loaded = Record.load(tmp_path / "game.json")
    assert (loaded.names, loaded.note) == (names, note)


def test_a_file_saved_on_windows_with_moves_typed_by_hand_is_the_same_game(tmp_path):
    data = stored()
    data["moves"] = [move.swapcase().replace(":", " ") for move in data["moves"]]
    text = json.dumps(data, indent="\t", sort_keys=True)
    (tmp_path / "game.json").write_text(text, "utf-8-sig", newline="\r\n")
    assert Record.load(tmp_path / "game.json").to_dict() == completed()


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda data: data.update(version=4), "format version 4 needs a newer wildsuit"),
        (lambda data: data.update(version="1"), "version must be a whole number from 1"),
        (lambda data: data.update(format="other"), "not a wildsuit-record file"),
        (lambda data: data.update(move=[]), "unknown field `move`"),
        (lambda data: data.update(leader=3), "leader must be a whole number from 0 to 2"),
        (lambda data: data.update(leader=1), "move 1: you do not hold 2D"),
        (lambda data: data.pop("dealt"), "missing required field `dealt`"),
        (lambda data: data.update(names=["north"]), "names must have one for each of 3 seats"),
        (lambda data: data.update(dealt="4D"), "dealt: the deck needs all of its 52 cards"),
        (lambda data: data["rules"].update(players=99), "rules: players must be a whole number"),
        (lambda data: data["moves"].insert(4, "challenge"), "move 5: you cannot challenge now"),
        (lambda data: data["moves"].insert(0, 7), "$.moves[0]"),
        (lambda data: data["moves"].append("draw"), "the game is over"),
        (lambda data: data["moves"].pop(), "result: moves is stored as"),
        (lambda data: data["moves"].extend(["draw"] * 20_000), "holds at most 20,000 moves"),
        (lambda data: data["reshuffles"].clear(), "reshuffle 1, which reshuffles does not list"),
        (lambda data: data["reshuffles"].append("4D"), "no move causes reshuffle 2"),
        (lambda data: data.update(reshuffles=["4D"]), "the new stock needs all of its"),
        (lambda data: data["result"].update(winner=None), "result: winner is stored as None"),
    ],
)
def test_an_edited_record_is_refused_with_the_place(tmp_path, edit, cause):
    data = stored()
    edit(data)
    (tmp_path / "game.json").write_text(json.dumps(data))
    assert cause in refusal(tmp_path / "game.json")


def test_a_start_card_that_would_be_refused_is_not_silently_replaced():
    data = Record(Game("crazy-eights", seed=0)).to_dict()
    cards = data["dealt"].split()
    cards[cards.index("8S")], cards[14] = cards[14], "8S"
    with pytest.raises(ValueError, match="dealt: 8S cannot be the start card"):
        Record.from_dict(data | {"dealt": " ".join(cards)})


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "the file is empty"),
        (b'{\n"format": "wildsuit-rec', "cut short or not JSON: Unterminated .* line 2"),
        (b"[]", "not a wildsuit-record file"),
        (b'{"version": ' + b"9" * 5000 + b"}", ".*4300 digits"),
        ("{}".encode("utf-16"), "not UTF-8 text"),
        (b"[" * 1_000_000, "nested too deeply"),
        (b" " * 3_000_000, "larger than the limit of 2,097,152 bytes"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_no_record_is_refused(tmp_path, content, cause):
    (tmp_path / "game.json").write_bytes(content)
    with pytest.raises(ValueError, match=f"game.json: {cause}"):
        Record.load(tmp_path / "game.json")


def test_a_missing_file_or_a_folder_is_refused(tmp_path):
    assert refusal(tmp_path / "absent.json") == "No such file or directory"
    assert refusal(tmp_path) in ("Is a directory", "Permission denied")


def test_a_record_too_large_to_load_is_not_written(tmp_path):
    with pytest.raises(ValueError, match="would be larger than the limit"):
        Record(Game(seed=0), note="x" * 3_000_000).save(tmp_path / "game.json")
    assert not list(tmp_path.iterdir())


def test_a_full_disk_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def full(_descriptor):
        raise OSError(28, "No space left on device")

    Record(Game(seed=0), note="old").save(tmp_path / "game.json")
    old = (tmp_path / "game.json").read_text()
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(OSError, match=r"No space left on device: .*game\.json"):
        Record(Game(seed=0)).save(tmp_path / "game.json")
    assert [path.read_text() for path in tmp_path.iterdir()] == [old]
