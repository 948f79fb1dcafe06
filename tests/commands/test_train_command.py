"""`wildsuit train`: its report, and what it says to bad input."""

import json
import re
import shlex
import signal
import sys
from pathlib import Path

import pytest
import torch
from helpers import FORMATS

from wildsuit import benchmark_task, make_rules
from wildsuit.agents.loader import load_bot
from wildsuit.agents.networks.shipped import shipped_bot
from wildsuit.agents.training import trainer
from wildsuit.agents.training.ppo import Learner
from wildsuit.agents.training.run import Run
from wildsuit.commands import main, parse
from wildsuit.commands.options import rules_from

QUICK = "--steps 1 --set tables=16 --set rollout=2"
AGENTS = """
class First:
    def choose(self, view):
        return view.with_call(view.legal_moves()[0])

class Raises:
    def choose(self, view):
        return {}["missing"]

class Cheats:
    def choose(self, view):
        return "joker"

class Quits:
    def choose(self, view):
        raise SystemExit

class BadReseed(First):
    def reseed(self):
        pass
"""


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(trainer, "draw_curve", lambda *_: b"slow to draw, and tested elsewhere")
    Path("mine.py").write_text(AGENTS)
    Path("empty").touch()


@pytest.fixture
def train(capsys):
    def run(flags, status=0):
        assert main(["train", *shlex.split(flags)]) == status
        return capsys.readouterr()

    return run


def suggested(text, after):
    """The words that follow `python -m wildsuit` in a command that we printed."""
    return shlex.split(re.search(f"{after}: (.*)", text)[1])[3:]


@pytest.mark.parametrize(
    "game",
    [
        "",
        "--game uno --players 4 --rule stacking=true",
        "--game crazy-eights-classic --players 3 --rule hand_size=7",
        """--rule 'effects={Q = "skip", 10H = "draw3"}'""",
        "--game uno --rule effects={}",
    ],
)
def test_the_report_has_intervals_and_a_command_that_plays_the_bot(train, game):
    out = train(f"{QUICK} --out 'my [red] run' {game}").out
    assert re.search(r"simple +wins [\d.]+% \([\d.]+% to [\d.]+%\), \S+ \(\S+ to \S+\) points", out)
    play = parse(suggested(out, "Play it"))
    assert play.command == "play" and Path(*play.opponent).is_file()
    assert rules_from(play) == Run.resume("my [red] run").rules
    diagnose = parse(suggested(out, "See where it loses"))
    assert diagnose.command == "diagnose" and rules_from(diagnose) == rules_from(play)
    assert parse(suggested(out, "Score it")).task == (None if game else ["crazy-eights"])


@pytest.mark.filterwarnings("error::wildsuit.RulesWarning")
@pytest.mark.parametrize("name", ["points", "partners", "match", "new-rules", "equilibrium"])
def test_a_resumed_run_still_trains_for_its_task(train, monkeypatch, name):
    train(f"{QUICK} --task {name} --out run")
    update, task, batches = Learner.update, benchmark_task(name), []

    def watch(self, remaining):
        batches.extend(batch for batch, _ in self.tables.batches)
        return update(self, remaining)

    monkeypatch.setattr(Learner, "update", watch)
    scoring = suggested(train("--resume run --steps 1").out, "Score it")
    ((setup, mix),) = ((batch.setup, tuple(batch.mix)) for batch in batches)
    assert (mix, setup["target"]) == (task.training_rules, task.target or 0)
    assert setup["every_seat"] if name == "equilibrium" else setup["opponent_count"] == 3
    assert setup["partner_count"] == len(task.partners) and load_bot("run").reward == task.reward
    assert parse(scoring).task == [name]
    assert name == "equilibrium" or main([*scoring, "--effort", "0.001"]) == 0
    assert "leave out --task" in train("--resume run --task uno", status=2).err


@pytest.mark.parametrize(
    "flags", ["--opponent heuristic", "--set reward=points", "--to 100", "--mix", "--players 3"]
)
def test_a_task_refuses_what_it_decides_itself(train, flags):
    assert "--task sets the rules" in train(f"--task uno {flags}", status=2).err
    assert not Path("runs").exists()


def test_each_run_gets_a_new_folder_and_a_new_seed(train):
    train(QUICK)
    train(QUICK)
    first, second = (Run.resume(f"runs/crazy-eights-{number}") for number in (1, 2))
    assert first.settings.seed != second.settings.seed


def test_ctrl_c_prints_the_command_that_goes_on(train, monkeypatch):
    update = Learner.update

    def press(self, remaining):
        signal.raise_signal(signal.SIGINT)
        return update(self, remaining)

    with monkeypatch.context() as patch:
        patch.setattr(Learner, "update", press)
        flags = "--set tables=16 --set rollout=2 --opponent mine.py:First --out 'a run'"
        said = train(flags, status=130).err
    assert "32 steps are saved" in said
    assert "never runs code" in train("--resume 'a run'", status=2).err
    assert main([*suggested(said, "To go on"), "--steps", "1"]) == 0
    assert Run.resume("a run", "mine.py:First").steps == 64


def test_a_run_against_a_bot_resumes_from_another_folder(train, monkeypatch):
    train(f"{QUICK} --out first")
    train(f"{QUICK} --out second --opponent first")
    monkeypatch.chdir("second")
    assert "64 steps" in train("--steps 1 --resume .").out


def test_starting_from_a_bot_takes_its_shape(train):
    train(f"{QUICK} --out first --set width=8 --set depth=3")
    train(f"{QUICK} --out second --start-from first")
    train(f"{QUICK} --out third --start-from trained")
    second, third = Run.resume("second").settings, Run.resume("third").settings
    assert (second.width, second.depth) == (8, 3)
    assert third.width == len(shipped_bot(make_rules(), "points").layers[0][1])
    train(f"{QUICK} --out fourth --start-from trained --set width=64")
    assert load_bot("fourth").layers[1][0].shape == (64, 64)


def test_auto_finds_a_device(train):
    assert "32 steps" in train(f"{QUICK} --device auto").out


@pytest.mark.skipif(torch.cuda.is_available(), reason="it needs a machine without a GPU")
def test_a_run_from_a_gpu_asks_for_another_device(train):
    train(f"{QUICK} --out run")
    file = Path("run/run.json")
    file.write_text(file.read_text().replace('"cpu"', '"cuda"'))
    assert "try --device cpu" in train("--steps 1 --resume run", status=2).err
    train("--steps 1 --resume run --device cpu")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        *((f"--minutes={bad}", "minutes") for bad in ("0", "-1", "nan", "inf", "five")),
        *((f"--steps={bad}", "steps") for bad in ("0", "-1", "1.5", "9" * 400)),
        ("--minutes 1 --steps 1", "not allowed with"),
        ("--reward wins", "did you mean 'win'"),
        ("--opponent heuristik", "did you mean 'heuristic'"),
        ("--opponent ''", "unknown agent"),
        ("--opponent missing.safetensors", "no such file"),
        ("--opponent empty", "the file is empty"),
        ("--opponent mine.py:Nobody", "has no Nobody"),
        (f"--opponent '{FORMATS}/bot-v1.safetensors'", "uno and cannot play crazy-eights"),
        ("--out ''", "must name a folder"),
        ("--out .", "not empty"),
        ("--out empty", "Not a directory"),
        ("--out empty/run", "Not a directory"),
        (f"--out {'x' * 300}", "too long"),
        ("--resume ''", "must name a folder"),
        ("--resume missing", "run.json: No such file"),
        ("--resume empty", "Not a directory"),
        ("--start-from missing", "No such file"),
        ("--start-from mine.py", "mine.py"),
        ("--start-from ''", "bot.safetensors"),
        (f"--start-from '{FORMATS}/bot-v1.safetensors'", "uno and cannot play crazy-eights"),
        ("--start-from trained --set width=300", "does not fit width=300"),
        *((f"--device '{bad}'", "has no device") for bad in ("gpu", "cuda:99", "meta", "")),
        ("--set width", "NAME=VALUE"),
        ("--set widht=3", "did you mean 'width'"),
        ("--set observation=summary", "unknown setting 'observation'"),
        ("--set width=wide", "width must be a whole number"),
        ("--set learning-rate=nan", "learning_rate must be a number"),
        ("--set opponent=1", "must be text"),
        ("--set seed=1 --seed 2", "given twice"),
        ("--set tables=65536 --set rollout=1024", "at most"),
        ("--set tables=65536 --set width=1024", "at most"),
        ("--set width=2048", "at most"),
        ("--seed -1", "whole number"),
        ("--game poker", "unknown game"),
        ("--players 11", "from 2 to 10"),
        ("--rule stakcing=true", "did you mean 'stacking'"),
        ("--rules missing.toml", "No such file"),
        ("--minute 1", "unrecognized"),
    ],
    ids=lambda text: text[:24],
)
def test_bad_input_gets_one_message_and_leaves_nothing(train, flags, cause):
    out, err = train(flags, status=2)
    assert cause in err and err.count("\n") == 1 and not out
    assert {file.name for file in Path().iterdir()} == {"mine.py", "empty"}


@pytest.mark.parametrize(
    ("agent", "cause"),
    [
        ("Raises", "raised KeyError: 'missing'"),
        ("Cheats", "illegal move"),
        ("Quits", "raised SystemExit"),
        ("BadReseed", "raised TypeError"),
    ],
)
def test_an_opponent_that_fails_is_named(train, agent, cause):
    last_line = train(f"{QUICK} --opponent mine.py:{agent}", status=2).err.splitlines()[-1]
    assert f"mine.py:{agent}" in last_line and cause in last_line


def test_resume_refuses_other_settings_but_not_the_same_ones(train):
    train(f"{QUICK} --out run --seed 1 --game uno")
    others = ("--seed 2", "--reward win", "--opponent self", "--set width=3", "--players 3")
    for flags in (*others, "--out elsewhere", "--start-from run"):
        assert "leave out" in train(f"--resume run {flags}", status=2).err
    assert "unknown game" in train("--steps 1 --resume run --game ''", status=2).err
    train("--steps 1 --resume run --out run --seed 1 --game uno --reward points")
    Path("run/bot.safetensors").chmod(0o444)
    refusal = train("--steps 1 --resume run", status=2).err
    assert "read-only" in refusal and "Training" not in refusal


@pytest.mark.skipif(sys.platform != "linux", reason="it needs links, and names that are not UTF-8")
def test_folders_with_odd_names(train):
    train(f"{QUICK} --out \udcff")
    Path("loop").symlink_to("loop")
    assert "leave out --out" in train("--resume \udcff --out loop", status=2).err


@pytest.mark.parametrize("name", ["run.json", "checkpoint.safetensors"])
def test_resume_names_the_file_that_is_wrong(train, name):
    train(f"{QUICK} --out run")
    file = Path("run", name)
    good = file.read_bytes()
    faults = {
        b"": "empty",
        good[: len(good) // 2]: "JSON|truncated|cut short",
        re.sub(rb'(version\\?": )\d', rb"\g<1>9", good): "newer wildsuit",
        b"[" * 200_000: "nested" if name == "run.json" else "not a wildsuit checkpoint",
        json.dumps({"format": "wildsuit record"}).encode(): "not a wildsuit",
    }
    for data, cause in faults.items():
        file.write_bytes(data)
        said = train("--resume run", status=2).err
        assert name in said and re.search(cause, said)
        assert file.read_bytes() == data


def test_a_finished_run_is_played_by_its_name_from_any_folder(train, wildsuit, data, monkeypatch):
    monkeypatch.setattr("wildsuit.commands.train._report", lambda _: None)
    train(f"{QUICK} --out deep/mine")
    monkeypatch.chdir(data)
    assert "for you and mine" in wildsuit("play", "--opponent", "mine")[1]
    monkeypatch.setenv("WILDSUIT_DATA_DIR", str(data.parent / "empty"))
    assert "the menu will not list this bot" in train(f"{QUICK} --out other").err
