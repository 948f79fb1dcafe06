"""Bots as files: what loads, what is refused, and what a bot knows of its rules."""

import dataclasses
import json
import random
import subprocess
import sys
import warnings

import numpy as np
import pytest
import safetensors.numpy
from helpers import FORMATS, stacked

import wildsuit
from wildsuit.agents.networks.bot import FORMAT, VERSION, Bot, NetworkAgent
from wildsuit.agents.networks.features import WIDTH
from wildsuit.agents.networks.tensor_file import MAX_BYTES, read_tensors, write_tensors

STORED = FORMATS / "bot-v1.safetensors"  # For three-player uno.
RED = " r1 r2 r3 r4 r5"
ODD_VALUES = (None, True, -1, 2, 1.5, 1e400, 10**30, "", "\0", "x" * 1000, [], [[]], {"a": {}})


@pytest.fixture
def file(tmp_path):
    return tmp_path / "my.safetensors"


def stored_parts():
    tensors, facts = read_tensors(STORED, FORMAT, VERSION)
    return {name: tensor.copy() for name, tensor in tensors.items()}, facts


def refusal(file):
    with pytest.raises(ValueError, match=file.name) as caught:
        wildsuit.load_agent(file, "uno", players=3)
    return str(caught.value)


def plays_or_is_refused(file):
    """Whether it played. Anything but a `ValueError` on loading fails the test."""
    try:
        with warnings.catch_warnings(action="ignore", category=wildsuit.RulesWarning):
            agent = wildsuit.load_agent(file, "uno", players=3)
    except ValueError as error:
        assert file.name in str(error) and len(str(error)) < 500
        return False
    game = wildsuit.Game("uno", seed=0, players=3)
    for _ in range(5):
        game.play(agent.choose(game.view(game.to_move)))
    return True


def test_a_bot_saved_by_the_first_version_plays_and_saves_the_same(file):
    bot = Bot.load(STORED)
    assert (bot.rules, bot.reward) == (wildsuit.make_rules("uno", players=3), "points")
    bot.save(file)
    results = [
        wildsuit.evaluate(each, "random", bot.rules, games=300, seed=0) for each in (STORED, file)
    ]
    assert results[0].points == results[1].points
    assert Bot.load(file).notes == bot.notes


def test_a_bot_of_version_2_knows_that_it_is_a_generalist():
    file = FORMATS / "bot-v2.safetensors"
    assert (Bot.load(file).trained_on, Bot.load(STORED).trained_on) == ("mix", "games")
    with warnings.catch_warnings(action="error"):
        assert wildsuit.evaluate(file, "random", "uno-party", games=10).games == 10


def test_any_damage_to_a_bot_of_version_3_is_refused(file):
    good = (FORMATS / "bot-v4.safetensors").read_bytes()
    assert Bot.load(FORMATS / "bot-v4.safetensors").reads_known_cards
    assert not Bot.load(FORMATS / "bot-v3.safetensors").reads_known_cards
    assert Bot.load(FORMATS / "bot-v3.safetensors").fixed_answers
    for place in range(0, len(good), 7):
        file.write_bytes(good[:place] + bytes([good[place] ^ 1]) + good[place + 1 :])
        refusal(file)
    quarter = len(good) // 4
    for data in (good[:-quarter] + bytes(quarter), good.replace(b"checksum", b"checksun")):
        file.write_bytes(data)
        assert "it is damaged" in refusal(file)


def lover_of(move, rules, **fields):
    """A bot that reads `summary`, and whose logit is high for this one kind of move."""
    weight = np.zeros((2, WIDTH), np.float32)
    weight[0, ["draw", "pass", "challenge"].index(move)] = 9
    return NetworkAgent(move, Bot(rules, [(weight, np.zeros(2, np.float32))], **fields))


@pytest.mark.parametrize(
    ("move", "own", "other", "hand", "before"),
    [
        ("draw", {}, {"draw_freely": True}, "r1 r2 r3", []),
        ("draw", {"draw_freely": True, "reshuffle": False}, {"reshuffle": True}, RED * 2, []),
        ("pass", {}, {"sets": True}, "r1 b1 r3", ["r1"]),
        ("challenge", {}, {"draw4": "challenge"}, "draw4 r2 r3", ["draw4:red"]),
        ("challenge", {"stacking": True}, {"draw4": "challenge"}, "draw4 r2 r3", ["draw4:red"]),
    ],
)
def test_fixed_answers_are_for_the_choices_that_its_rules_lacked(move, own, other, hand, before):
    hands = [hand, hand.replace("b", "y").replace(" r", " g").replace("r1", "g1")]
    game = stacked("uno", hands, "r9", **own | other)
    for each in before:
        game.play(each)
    view, rules = game.view(game.to_move), wildsuit.make_rules("uno", **own)
    assert lover_of(move, rules, fixed_answers=True).choose(view) != move
    assert lover_of(move, game.rules, fixed_answers=True).choose(view) == move
    assert lover_of(move, rules).choose(view) == move  # As bots of version 2 play.


def test_a_bot_plays_without_torch():
    script = (
        "import sys, wildsuit;"
        "wildsuit.evaluate(sys.argv[1], 'trained', 'uno', players=3, games=3);"
        "sys.exit('torch' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, STORED], check=True)


def test_a_bot_for_the_other_deck_is_refused_naming_both_games():
    with pytest.raises(ValueError, match="trained for uno and cannot play crazy-eights"):
        wildsuit.load_agent(STORED, "crazy-eights")
    agent, game = wildsuit.load_agent(STORED, "uno", players=3), wildsuit.Game("crazy-eights")
    with pytest.raises(ValueError, match="trained for uno and cannot play crazy-eights"):
        agent.choose(game.view(game.to_move))


def test_other_house_rules_play_with_a_warning_that_names_each_difference():
    differences = r"rules: players=3 \(here 10\), stacking=False \(here True\)$"
    with pytest.warns(wildsuit.RulesWarning, match=differences):
        result = wildsuit.evaluate(STORED, "random", "uno", players=10, stacking=True, games=10)
    assert result.games == 10
    with warnings.catch_warnings(action="error"):
        wildsuit.load_agent(STORED, "uno", players=3)


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
def test_weights_that_are_not_numbers_are_refused(file, value):
    for name in stored_parts()[0]:
        tensors, facts = stored_parts()
        tensors[name].flat[-1] = value
        write_tensors(file, tensors, facts)
        assert "NaN or infinite" in refusal(file)


@pytest.mark.parametrize(
    "reshape",
    [lambda t: t[1:], lambda t: t[..., 1:], lambda t: t[None], lambda t: t[:0], lambda t: t.sum()],
)
def test_any_tensor_of_the_wrong_shape_is_refused(file, reshape):
    for name in stored_parts()[0]:
        tensors, facts = stored_parts()
        write_tensors(file, tensors | {name: np.array(reshape(tensors[name]))}, facts)
        assert "wrong shape" in refusal(file)


def test_any_missing_tensor_is_refused(file):
    for name in stored_parts()[0]:
        tensors, facts = stored_parts()
        del tensors[name]
        write_tensors(file, tensors, facts)
        assert "is missing" in refusal(file) or "wrong shape" in refusal(file)


def test_other_number_types_are_refused(file):
    tensors, facts = stored_parts()
    write_tensors(file, {name: t.astype(np.float16) for name, t in tensors.items()}, facts)
    assert "float32" in refusal(file)


def test_a_network_too_large_for_the_engine_is_refused():
    bot = Bot.load(STORED)
    inputs = bot.layers[0][0].shape[1]

    def layer(ins, outs):
        return np.zeros((outs, ins), np.float32), np.zeros(outs, np.float32)

    with pytest.raises(ValueError, match="1 to 2048 units"):
        dataclasses.replace(bot, layers=[layer(inputs, 2049), layer(2049, 2)])
    with pytest.raises(ValueError, match="1 to 9 layers"):
        dataclasses.replace(bot, layers=[layer(inputs, 2), *[layer(2, 2)] * 9])


def test_a_file_cut_anywhere_is_refused(file):
    data = STORED.read_bytes()
    for size in (*range(10), *range(10, len(data), 97), len(data) - 1):
        file.write_bytes(data[:size])
        assert ("cut short" if size else "empty") in refusal(file)


@pytest.mark.parametrize("part", ["version", "observation"])
def test_a_newer_version_is_refused(file, part):
    tensors, facts = stored_parts()
    write_tensors(file, tensors, facts | {part: {"version": VERSION + 1, "observation": 2}[part]})
    assert "needs a newer wildsuit" in refusal(file)


def test_an_oversized_file_is_refused(file):
    with file.open("wb") as sparse:
        sparse.truncate(MAX_BYTES + 1)
    assert "larger than the limit" in refusal(file)


def test_files_of_other_kinds_are_refused(file):
    tensors, _ = stored_parts()
    others = {
        safetensors.numpy.save(tensors): "not a wildsuit bot",
        safetensors.numpy.save(tensors, {"wildsuit": "[" * 200_000}): "nested too deeply",
        (FORMATS / "run-v1/checkpoint.safetensors").read_bytes(): "not a wildsuit bot",
        b"a text about a bot": "not a wildsuit bot",
    }
    for data, cause in others.items():
        file.write_bytes(data)
        assert cause in refusal(file)


def test_any_value_in_the_metadata_plays_or_is_refused(file):
    tensors, facts = stored_parts()
    changed = [facts | {name: value} for name in facts for value in ODD_VALUES]
    changed += [{key: facts[key] for key in facts if key != name} for name in facts]
    for name in (*facts["rules"], "", "self"):
        changed += [facts | {"rules": facts["rules"] | {name: value}} for value in ODD_VALUES]
    outcomes = set()
    for each in changed:
        file.write_bytes(safetensors.numpy.save(tensors, {"wildsuit": json.dumps(each)}))
        outcomes.add(plays_or_is_refused(file))
    assert outcomes == {True, False}


def test_a_file_with_damaged_bytes_plays_or_is_refused(file):
    rng, good, outcomes = random.Random(0), STORED.read_bytes(), set()
    header_end = 8 + int.from_bytes(good[:8], "little")
    for _ in range(200):
        data = bytearray(good)
        for _ in range(rng.choice([1, 1, 3])):
            place = rng.randrange(rng.choice([header_end, header_end, len(good)]))
            data[place] = rng.choice([rng.randrange(256), *b'0123456789"{[-'])
        file.write_bytes(data)
        outcomes.add(plays_or_is_refused(file))
    assert outcomes == {True, False}
