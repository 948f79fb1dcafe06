"""Scorecards, the command that prints them, and the scoreboard."""

import json
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest
from baselines.__main__ import work_through
from baselines.jobs import Job
from baselines.publish import cell, publish
from filelock import FileLock

from wildsuit import Interrupted, RulesWarning, score
from wildsuit.agents.benchmark import scoreboard
from wildsuit.agents.networks.shipped import FOLDER
from wildsuit.agents.suite.tasks import TASKS
from wildsuit.agents.suite.trial import Estimate

UNO_BOT = FOLDER / "uno.safetensors"


@pytest.fixture(autouse=True)
def quick(monkeypatch, tmp_path):
    """The exact figure takes seconds, and has tests of its own. This one is half of `random`'s."""
    exact = SimpleNamespace(exploitability=0.0652, draws=1, basis="its moves", random_moves={})
    monkeypatch.setattr("wildsuit.agents.benchmark.score.best_response", lambda *_: exact)
    rows = {"strong": (400, 1), "vague": (50, 900), "weak": (-400, 1)}
    board = {name: dict.fromkeys(TASKS, Estimate(*each)) for name, each in rows.items()}
    monkeypatch.setattr(scoreboard, "rows", lambda: board)
    monkeypatch.chdir(tmp_path)


def test_the_command_gives_the_mean_of_all_tasks_and_where_it_stands(wildsuit):
    flags = "score", "simple", "--effort", 0.002, "--seed", 3
    card = json.loads(wildsuit(*flags, "--json", "--workers", 2)[1])
    scores = [each["score"] for each in card["tasks"].values()]
    assert len(scores) == 8 and card["score"] == pytest.approx(sum(scores) / 8)
    assert card["tasks"]["equilibrium"]["score"] == pytest.approx(50, abs=0.1)
    assert card["standing"] == {"behind": ["strong"], "level": ["vague"], "ahead": ["weak"]}
    status, out, _ = wildsuit(*flags, "--picture", "card.svg")
    assert status == 0 and f"Overall score: {card['score']:.1f}" in out
    assert "Effort 0.002" in out and "Ahead of: weak." in out
    assert "simple on wildsuit-1, at effort 0.002" in Path("card.svg").read_text()


@pytest.mark.parametrize("agent, end", [("random", 0), ("reference", 100)])
def test_the_intervals_cover_the_ends_of_the_scale(agent, end):
    card = score(agent, ["uno", "points"], seed=0, effort=0.1)
    assert card.score is None and card.score_ci is None
    for low, high in (each.score_ci for each in card.tasks.values()):
        assert low < end < high and 12 < high - low < 32


def test_the_reference_plays_for_points_unless_told_otherwise():
    names = "reference", "reference:objective=points", "reference:objective=win"
    plain, points, win = (score(name, "points", seed=0, effort=0.01).tasks for name in names)
    assert plain == points != win


def test_a_task_that_cannot_be_played_is_named_and_other_rules_are_warned_of_once():
    with pytest.warns(RulesWarning, match="official, points, partners, new-rules$") as caught:
        card = score(UNO_BOT, seed=0, effort=0.001)
    assert len(caught) == 1 and card.score is None and len(card.tasks) == 6
    assert list(card.unplayed) == ["crazy-eights", "equilibrium"]
    assert "cannot play crazy-eights" in card.unplayed["crazy-eights"]


def test_each_task_gets_its_own_bot(wildsuit):
    shutil.copy(UNO_BOT, "uno.safetensors")
    tasks = "--task", "UNO", "--task", "match"
    status, out, _ = wildsuit("score", "{task}.safetensors", *tasks, "--effort", 0.001)
    assert status == 0 and "No overall score" in out
    assert "Cannot play match: match.safetensors: no such file" in out


@pytest.mark.parametrize(
    "flags, cause",
    [
        ("nobody", "unknown agent 'nobody'"),
        ("runs/{task}", "no task can be played. crazy-eights: runs/crazy-eights: no such"),
        ("simple --task partner", "did you mean 'partners'"),
        ("simple --effort 0", "effort must be"),
        ("simple --picture card.txt", "must end in .png"),
    ],
)
def test_bad_input_is_refused(wildsuit, flags, cause):
    status, _, err = wildsuit("score", *flags.split())
    assert status == 2 and cause in err


def test_an_agent_in_python_never_meets_a_deal_twice():
    openings = []

    class Watcher:
        def choose(self, view):
            if view.move_count == 0:
                openings.append((tuple(view.hand), view.top))
            return view.legal_moves()[0]

    score(Watcher(), ["uno", "points", "partners"], seed=0, effort=0.002)
    assert len(set(openings)) == len(openings) > 15


def test_ctrl_c_keeps_the_tasks_that_are_done():
    def press(_share, task):
        if task == "uno":
            raise KeyboardInterrupt

    with pytest.raises(Interrupted) as stop:
        score("simple", seed=0, effort=0.01, on_progress=press)
    card = stop.value.result
    assert not card.complete and card.score is None
    assert card.tasks == score("simple", "crazy-eights", seed=0, effort=0.01).tasks


def test_a_baseline_has_a_margin_for_seeds_as_well_as_deals():
    def margin(*scores):
        return cell([{"score": each, "margin": 3, "games": 1} for each in scores])["margin"]

    assert margin(50, 50, 50) == pytest.approx(3 / 3**0.5, abs=0.01)
    assert margin(30, 50, 70) == pytest.approx(4.303 * 20 / 3**0.5, rel=0.01)


def test_baselines_skip_what_is_done_or_taken_and_publish_the_rest(monkeypatch):
    done = []

    def do(job, _bots):
        done.append(job.task)
        return job._asdict() | {"score": 40, "margin": 2.5, "games": 9, "curve": []}

    monkeypatch.setattr(Job, "do", do)
    jobs, folder = [Job("simple", task, 0) for task in TASKS], Path("results")
    with FileLock(folder / "locks" / jobs[0].name):
        work_through(jobs, folder)
    work_through(jobs, folder)
    assert done == [*TASKS[1:], TASKS[0]]

    for name in ("docs", "agents/benchmark"):
        Path(name).mkdir(parents=True)
    for page in ("README.md", "docs/benchmark.md"):
        Path(page).write_text("<!-- scoreboard -->\nold\n<!-- end of scoreboard -->\n")
    publish(folder, Path())
    assert "| simple | **40 ±1** |\n" in Path("README.md").read_text("utf-8")
    assert Path("docs/benchmark.md").read_text("utf-8").count("40 ±3") == 8
    board = json.loads(Path("agents/benchmark/scoreboard.json").read_text())
    assert board["rows"]["simple"]["uno"] == {"score": 40, "margin": 2.5, "seeds": 1, "games": 9}
