"""House rules from files and flags, and the `wildsuit rules` command."""

import random

import pytest
from helpers import FORMATS, ROOT, play_randomly, random_rules

from wildsuit import Game, make_rules
from wildsuit.commands import main
from wildsuit.envs.files.rules_file import as_toml, gather_rules, load_rules
from wildsuit.envs.rules.presets import PRESETS

STORED = FORMATS / "rules.toml"
EXPECTED = make_rules(
    "uno",
    players=3,
    hand_size=7,
    stacking=True,
    draw4="no-suit",
    effects={"skip": "skip", "draw2": "draw2", "draw4": "draw4", "red-7": "again"},
)


def from_flags(*assignments):
    return gather_rules(None, None, assignments, None)


@pytest.mark.parametrize(
    "saved",
    [
        str,
        str.upper,
        str.title,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("_", "-").replace("no-suit", "no_suit"),
        lambda text: text.replace("hand_size", '"hand size"').replace("red-7", "r7"),
        lambda text: text.replace("true", '"yes"').replace("= 3", '= "3"').rstrip(),
        lambda text: text.replace("true", "1"),
        lambda text: text.replace(" ", "\N{NO-BREAK SPACE}"),
        lambda text: text.replace(" ", "\N{NARROW NO-BREAK SPACE}").replace("\n", "\u3000\n"),
        lambda text: "\N{ZERO WIDTH SPACE}".join(text),
        lambda text: "\N{SOFT HYPHEN}\N{LEFT-TO-RIGHT MARK}\ufeff".join(text),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_game(tmp_path, saved):
    (tmp_path / "rules.toml").write_bytes(saved(STORED.read_text()).encode())
    assert load_rules(tmp_path / "rules.toml") == EXPECTED


def test_any_rules_come_back_from_the_file_that_spells_them_out(tmp_path):
    rng = random.Random(0)
    for rules in [*map(make_rules, PRESETS), *(random_rules(rng) for _ in range(100))]:
        (tmp_path / "rules.toml").write_text(as_toml(rules))
        assert load_rules(tmp_path / "rules.toml") == rules


@pytest.mark.parametrize(
    "text",
    [
        'ranks = "7 8 9 J A"\nvalues = { J = 20 }',
        'ranks = [7, 8, "9", "jack", "A"]\n[values]\nJ = 20',
        'ranks = """\n7, 8, 9,\nJ, A"""\nvalues.jack = "20"',
    ],
)
def test_a_deck_as_lines_lists_and_tables(tmp_path, text):
    (tmp_path / "rules.toml").write_text(text)
    assert load_rules(tmp_path / "rules.toml") == make_rules(ranks="7 8 9 J A", values={"J": 20})


def test_unos_wild_is_a_card_and_not_the_rule_in_a_table(tmp_path):
    (tmp_path / "rules.toml").write_text('game = "uno"\n[values]\nwild = 40\ndraw4 = 60')
    assert dict(load_rules(tmp_path / "rules.toml").values) == {"wild": 40, "draw4": 60}


@pytest.mark.parametrize("path", sorted(ROOT.glob("examples/*.toml")), ids=lambda path: path.name)
def test_an_example_plays_to_the_end(path):
    assert play_randomly(Game(load_rules(path), seed=0), random.Random(0)).phase == "went-out"


def test_flags_override_the_file():
    rules = gather_rules(None, 4, ["stacking=off"], STORED)
    assert rules == make_rules(EXPECTED, players=4, stacking=False)


@pytest.mark.parametrize(
    ("assignment", "rule"),
    [
        ("Hand-Size = 3", {"hand_size": 3}),
        ("max_moves=10,000", {"max_moves": 10_000}),
        ("stacking=Yes", {"stacking": True}),
        ("play_drawn='MAY'", {"play_drawn": "may"}),
        ("stacking=Higher", {"stacking": "higher"}),
        ("stacking\N{NO-BREAK SPACE}=\N{ZERO WIDTH SPACE}any", {"stacking": "any"}),
        ('suits=["C", "D", "H"]', {"suits": "C D H"}),
        ("suits=♣,♦,♥", {"suits": "C D H"}),
        ("wild=7", {"wild": "7"}),
        ("values=J=20,ace=11", {"values": {"J": 20, "A": 11}}),
        ("effects=none", {"effects": {}}),
        ("effects=Q=skip,2=+2", {"effects": {"Q": "skip", "2": "draw2"}}),
        ('effects={ Q = "skip", KS = "draw5" }', {"effects": {"Q": "skip", "KS": "draw5"}}),
        ('effects={"ace": "reverse"}', {"effects": {"A": "reverse"}}),
    ],
)
def test_a_flag_as_people_type_it(assignment, rule):
    assert from_flags(assignment) == make_rules(**rule)


@pytest.mark.parametrize(
    ("assignments", "message"),
    [
        (["stacking"], "a rule is NAME=VALUE"),
        (["stackin=true"], "did you mean 'stacking'"),
        (["stacking=maybe"], "stacking must be true or false, or else any or higher, not 'maybe'"),
        (["decks=1", "Decks=2"], "decks is given twice"),
        (["effects=Q"], "effects are written as Q=skip"),
        (["effects=Q=skip,queen=again"], "effects: Q is given twice"),
    ],
)
def test_a_bad_flag_is_refused(assignments, message):
    with pytest.raises(ValueError, match=message):
        from_flags(*assignments)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "the file is empty"),
        ('players = 3\ngame = "un', "cut short or not TOML"),
        ("players = 3\ngame = uno", "cut short or not TOML: .*line 2"),
        ("\n\nstackng = true", "line 3: unknown rule 'stackng': did you mean 'stacking'"),
        ('game = "poker"', "line 1: unknown game 'poker'"),
        ("# Ours\nplayers = 11", "line 2: players must be a whole number from 2 to 10"),
        ("hand_size = 3\nhand-size = 4", "line 2: the rule hand_size is given twice"),
        ('\n[effects]\nQ = "jump"', "line 2: effects: unknown effect 'jump' for Q"),
        ('[effects]\nQ = "skip"\nplayers = 3', "line 1: effects: players is a rule.*above"),
        ('[values]\nQ = 3\nwild = "J"', "line 1: values: wild is a rule.*above .values."),
        ("\ngame = “uno”", r"cut short or not TOML: .*line 2, column 8"),
        ("draw_limit = 2", "play_drawn=never .* draw_limit=2"),
        ("#\n" * 20_000, "larger than the limit of 32,768 bytes"),
        ("a." * 9_000 + "a = 1", "line 1: longer than the limit of 2,000 characters"),
        ("effects = " + "[\n" * 10_000, "nested too deeply"),
        ("effects" + ".a" * 900 + " = 1", "line 1: effects: unknown effect"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_is_refused_with_its_name_the_place_and_the_cause(tmp_path, content, cause):
    (tmp_path / "rules.toml").write_text(content)
    with pytest.raises(ValueError, match=f"rules.toml: {cause}"):
        load_rules(tmp_path / "rules.toml")


def test_the_command_tells_the_rules_in_force(capsys):
    assert main(["rules", "--rules", str(STORED)]) == 0
    told = " ".join(capsys.readouterr().out.split())
    assert told.startswith("uno (hand_size=7; stacking=true; draw4=no-suit; effects=")
    assert "3 players get 7 cards each" in told
    assert "Red 7: you move again." in told


def test_the_command_prints_a_file_that_gives_the_same_rules(tmp_path, capsys):
    assert main(["rules", "--rules", str(STORED), "--toml"]) == 0
    (tmp_path / "rules.toml").write_text(capsys.readouterr().out)
    assert load_rules(tmp_path / "rules.toml") == EXPECTED


def test_the_command_saves_utf8_and_replaces_no_other_rules(wildsuit, tmp_path):
    path = tmp_path / "ours.toml"
    for _ in range(2):
        assert wildsuit("rules", "--rules", STORED, "--toml", path)[0] == 0
    assert "will not be replaced" in wildsuit("rules", "--toml", path)[2]
    assert load_rules(path) == EXPECTED
    path.write_text(path.read_text(), "utf-16")  # As `>` does in Windows PowerShell 5.
    assert "save it as UTF-8" in wildsuit("rules", "--rules", path)[2]


def test_the_command_refuses_bad_input_in_one_line(capsys):
    assert main(["rules", "--players", "3", "--rule", "players=4"]) == 2
    assert capsys.readouterr() == ("", "wildsuit: --players 3 contradicts --rule players=4\n")


def test_help_lists_every_preset(monkeypatch, capsys):
    monkeypatch.setenv("COLUMNS", "200")
    with pytest.raises(SystemExit):
        main(["rules", "--help"])
    assert set(PRESETS) <= set(capsys.readouterr().out.replace(",", " ").split())


def test_no_file_is_not_the_default_rules():
    with pytest.raises(TypeError, match="not NoneType"):
        load_rules(None)
