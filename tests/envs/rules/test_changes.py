"""Reports say how their rules differ from the preset."""

import json

import pytest

from wildsuit.envs.files.record import Record
from wildsuit.envs.games.game import Game
from wildsuit.envs.rules import make_rules
from wildsuit.envs.rules.changes import with_changes
from wildsuit.envs.rules.presets import PRESETS

ROTATING = "effects=0=rotate; no longer acting: skip, reverse, draw2, draw4"


def test_a_preset_is_only_its_name():
    assert [with_changes(make_rules(game)) for game in PRESETS] == list(PRESETS)


@pytest.mark.parametrize(
    ("game", "changed", "told"),
    [
        ("uno", {"effects": {0: "rotate"}}, ROTATING),
        ("uno", {"stacking": True, "players": 3}, "stacking=true"),
        ("mau-mau", {"effects": {}}, "effects=none; no longer acting: 7, 8"),
        (
            "mau-mau",
            {"effects": {7: "draw3", 8: "skip", "8S": "none"}},
            "effects=7=draw3,8=skip,8S=none; no longer acting: 8S",
        ),
    ],
)
def test_changes_are_told_with_the_cards_that_lose_their_effect(game, changed, told):
    assert with_changes(make_rules(game, **changed)) == f"{game} ({told})"


@pytest.mark.parametrize(
    "command",
    [
        "eval simple random --games 2",
        "tournament simple random --games 2",
        "advise --hand r1 --top r2 --opponents 3 --worlds 2",
        "play --opponent simple",
        "rules",
    ],
)
def test_commands_tell_them(wildsuit, command):
    words = [*command.split(), "--game", "uno", "--rule", "effects=0=rotate"]
    assert ROTATING in wildsuit(*words)[1]
    if words[0] not in ("play", "rules"):
        assert "; ".join(json.loads(wildsuit(*words, "--json")[1])["rule_changes"]) == ROTATING


def test_a_replay_and_its_page_tell_them(wildsuit, tmp_path):
    record = Record(Game("uno", effects={0: "rotate"}, seed=0))
    record.save(tmp_path / "game.json")
    assert ROTATING in wildsuit("replay", tmp_path / "game.json")[1]
    assert ROTATING in record.to_html()
