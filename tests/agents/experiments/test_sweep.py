"""Sweeps: their summary, their file, and going on after a stop."""

import copy
import csv
import dataclasses
import json
import shutil
import signal
import statistics
from pathlib import Path

import numpy as np
import pytest
from filelock import FileLock

from wildsuit import Interrupted, evaluate, sweep
from wildsuit.agents.experiments.report import sweep_report
from wildsuit.agents.experiments.sweep import resume_sweep
from wildsuit.agents.experiments.sweep_file import MAX_BYTES, SweepFile

pytestmark = pytest.mark.usefixtures("no_pictures")

STORED = Path(__file__).parents[2] / "formats" / "sweep-v1.json"
STORED_2 = STORED.with_name("sweep-v2.json")
GRID = {"tables": 16, "rollout": 8, "width": [4, 8]}
PLAN = {"grid": GRID, "seeds": 2, "steps": 512, "against": "simple", "games": 200, "seed": 7}


def outcomes(result):
    return [vars(run) | {"seconds": 0} for setting in result.settings for run in setting.runs]


def ctrl_c_at(runs):
    def press(done, _total):
        if done >= runs:
            signal.raise_signal(signal.SIGINT)

    return press


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    return sweep(tmp_path_factory.mktemp("sweep"), **PLAN)


@pytest.fixture
def stored(tmp_path):
    shutil.copy(STORED, tmp_path / "sweep.json")
    return tmp_path


def test_every_bot_plays_the_same_deals_and_settings_report_mean_and_spread(whole):
    assert whole.complete and [each.settings["width"] for each in whole.settings] == [4, 8]
    for each in whole.settings:
        bots = [Path(whole.folder, f"setting-{each.setting}-seed-{seed}") for seed in (7, 8)]
        points = [evaluate(bot, "simple", games=200, seed=7).points for bot in bots]
        assert [run.points for run in each.runs] == points and points[0] != points[1]
        assert each.points == pytest.approx(statistics.mean(points))
        assert each.points_sd == pytest.approx(statistics.stdev(points))


def test_settings_are_compared_on_the_same_seeds_and_deals(whole):
    (pair,) = whole.comparisons
    one, other = whole.settings[pair.setting - 1], whole.settings[pair.other - 1]
    assert pair.win_rate == pytest.approx(one.win_rate - other.win_rate) and pair.win_rate >= 0
    assert pair.points_ci[0] < one.points - other.points < pair.points_ci[1] and pair.seeds == 2


def test_equal_bots_share_the_deals_noise_and_it_cancels_between_them(tmp_path):
    grid = GRID | {"width": 4, "entropy": [0.01, 0.02]}
    sweep(tmp_path, **PLAN | {"grid": grid, "steps": 1})
    file = SweepFile.load(tmp_path)
    first, detail = file.finished[1, 7], file.details[1, 7]
    for setting, seed in file.plan.runs:
        file.add(dataclasses.replace(first, setting=setting, seed=seed), detail)
    result = resume_sweep(tmp_path)
    assert np.ptp(result.settings[0].points_ci) == pytest.approx(np.ptp(first.points_ci), rel=0.3)
    assert result.comparisons[0].points_ci == (0, 0)


def test_a_version_1_sweep_gets_the_deals_noise_from_its_bots(whole, tmp_path):
    folder = shutil.copytree(whole.folder, tmp_path / "old")
    data = json.loads((folder / "sweep.json").read_text())
    data["runs"] = [{name: run[name] for name in list(run)[:6]} for run in data["runs"]]
    (folder / "sweep.json").write_text(json.dumps(data | {"version": 1}))
    shutil.rmtree(folder / "setting-2-seed-7")
    kept, lost = resume_sweep(folder).settings
    assert kept.covers_deals and kept.points_ci == whole.settings[0].points_ci
    assert not lost.covers_deals and lost.points == whole.settings[1].points


def test_a_version_2_file_gives_its_curves_as_a_table_and_a_chart(tmp_path):
    shutil.copy(STORED_2, tmp_path / "sweep.json")
    result = resume_sweep(tmp_path)
    for _ in range(2):  # It knows its own file.
        result.save_curves_csv(tmp_path / "curves.csv")
    rows = list(csv.DictReader((tmp_path / "curves.csv").read_text().splitlines()))
    assert {row["width"] for row in rows} == {"4", "8"}
    assert all(float(r["points_low"]) < float(r["points"]) < float(r["points_high"]) for r in rows)
    result.save_picture(tmp_path / "curves.svg")
    assert "width=8" in (tmp_path / "curves.svg").read_text()


def test_a_target_holds_in_training_and_in_the_measure(tmp_path):
    result = sweep(tmp_path, **PLAN | {"grid": GRID | {"width": 4}, "seeds": 1}, target=40)
    bot = tmp_path / "setting-1-seed-7"
    assert json.loads((bot / "run.json").read_text())["settings"]["target"] == 40
    match = evaluate(bot, "simple", games=200, seed=7, target=40)
    assert result.settings[0].runs[0].points_ci == match.points_ci
    assert resume_sweep(tmp_path) == result


def test_the_csv_has_a_row_for_each_run(whole, tmp_path):
    for _ in range(2):  # It knows its own file.
        whole.save_csv(tmp_path / "runs.csv")
    rows = list(csv.DictReader((tmp_path / "runs.csv").read_text().splitlines()))
    assert [row["width"] + row["seed"] for row in rows] == ["47", "48", "87", "88"]
    assert float(rows[3]["points"]) == whole.settings[1].runs[1].points


def test_an_interrupted_sweep_goes_on_where_it_stopped(whole, tmp_path):
    with pytest.raises(Interrupted) as caught:
        sweep(tmp_path, **PLAN, on_progress=ctrl_c_at(2.5))
    partial = caught.value.result
    assert not partial.complete and outcomes(partial) == outcomes(whole)[::2]

    progress = []
    result = resume_sweep(tmp_path, on_progress=lambda done, _: progress.append(done))
    assert result.complete and [run["steps"] for run in outcomes(result)] == [512] * 4
    assert progress[:2] == [2.5, 3]  # The third run had two of its four updates left.
    assert result.settings[0].runs[0] == partial.settings[0].runs[0]
    assert outcomes(result)[3] == outcomes(whole)[3]


def test_the_same_call_again_trains_nothing_and_needs_no_seed(whole):
    again = sweep(whole.folder, **PLAN | {"seed": None}, on_progress=lambda *_: pytest.fail())
    assert again == whole


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"games": 300}, "differs in games"),
        ({"hand_size": 5, "seed": 8}, "differs in rules, seed"),
        ({"grid": GRID | {"width": [8, 4]}}, "differs in grid"),
    ],
)
def test_another_plan_is_never_mixed_in(whole, change, cause):
    with pytest.raises(ValueError, match=cause):
        sweep(whole.folder, **PLAN | change)


def test_settings_in_another_order_would_renumber_the_runs(stored):
    data = json.loads(STORED.read_text())
    data["plan"]["grid"] = {"width": [4, 8], "depth": [1, 2]}
    (stored / "sweep.json").write_text(json.dumps(data))
    with pytest.raises(ValueError, match="another order"):
        sweep(stored, **PLAN | {"grid": {"depth": np.arange(1, 3), "width": (4, 8)}})


def test_numpys_numbers_are_numbers(tmp_path):
    one, grid = np.int64(1), GRID | {"width": list(np.arange(4, 5))}
    result = sweep(tmp_path, grid=grid, seeds=one, steps=one, games=one, seed=one)
    assert resume_sweep(tmp_path) == result


def test_two_processes_cannot_share_a_sweep(stored):
    with FileLock(stored / ".lock"), pytest.raises(ValueError, match="another process"):
        resume_sweep(stored)


def test_only_the_run_without_a_result_is_trained_even_if_a_cluster_left_its_bot(stored):
    (stored / "setting-2-seed-8").mkdir()
    (stored / "setting-2-seed-8" / "bot.safetensors").write_text("left over")
    assert resume_sweep(stored).complete
    before = json.loads(STORED.read_text())["runs"]
    assert json.loads((stored / "sweep.json").read_text())["runs"][:3] == before
    assert [folder.name for folder in stored.glob("setting-*")] == ["setting-2-seed-8"]


@pytest.mark.parametrize(
    ("name", "varied", "values"),
    [
        ("sweep-v1-stopped", "width", [8, 4]),
        ("sweep-v2-stopped", "observation", ["summary", "v0", "auto"]),
    ],
)
def test_a_sweep_that_each_release_stopped_in_mid_run_goes_on(tmp_path, name, varied, values):
    folder = shutil.copytree(STORED.with_name(name), tmp_path / "sweep")
    (finished,), progress = SweepFile.load(folder).finished.values(), []
    result = resume_sweep(folder, on_progress=lambda done, _: progress.append(done))
    assert result.complete and [each.settings[varied] for each in result.settings] == values
    assert result.settings[0].runs == (finished,)
    assert progress[:2] == [1.5, 2]  # The second run had two of its four updates left.
    notes = [str(each) for each in sweep_report(result).renderables]
    assert ("observation has gone" in "".join(notes)) == (varied == "observation")
    grid = {name: each for name, each in result.plan.grid.items() if name != "observation"}
    assert sweep(folder, **PLAN | {"grid": grid, "seeds": 1, "games": 20}) == result


@pytest.mark.parametrize("place", ["against", "opponent", "Opponent"])
def test_a_stored_plan_never_runs_code(stored, place):
    (stored / "trap.py").write_text(f"open({str(stored / 'ran')!r}, 'w').close()")
    data, trap = json.loads(STORED.read_text()), f"{stored / 'trap.py'}:Agent"
    data["plan"] |= {place: trap} if place == "against" else {"grid": {place: [trap, "simple"]}}
    (stored / "sweep.json").write_text(json.dumps(data))
    with pytest.raises(ValueError, match="never runs code"):
        resume_sweep(stored)
    assert not (stored / "ran").exists()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        (STORED.read_text()[:300], "JSON|truncated"),
        (STORED.read_text().replace('"version": 1', '"version": 3'), "newer wildsuit"),
        (STORED.read_text().replace('"seed": 8', '"seed": 7'), "run 2: .* listed twice"),
        (STORED_2.read_text().replace('"win_rates": [', '"win_rates": [1,'), "run 1: .* blocks"),
        (STORED_2.read_text().replace('"points_ci": [', '"points_ci": [1,'), "length 2.*points_ci"),
        ('{"format": "wildsuit run", "version": 1}', "not a wildsuit sweep"),
        ("[" * 100_000, "nested"),
        (" " * (MAX_BYTES + 1), "limit"),
    ],
    ids=lambda text: text[:20],
)
def test_a_damaged_file_is_refused_with_its_cause(tmp_path, text, cause):
    (tmp_path / "sweep.json").write_text(text)
    with pytest.raises(ValueError, match=rf"sweep\.json: .*({cause})"):
        resume_sweep(tmp_path)


def test_no_wrong_value_in_the_file_gets_past_the_reader(tmp_path):
    good = json.loads(STORED.read_text())
    places = [("plan",), ("runs",), ("runs", 0), ("plan", "grid", "width")]
    places += [("plan", name) for name in good["plan"]] + [("runs", 0, n) for n in good["runs"][0]]
    for *parents, last in places:
        for wrong in ([[]], {"a": {}}, True, -(10**400), float("nan")):
            data = holder = copy.deepcopy(good)
            for parent in parents:
                holder = holder[parent]
            holder[last] = wrong
            (tmp_path / "sweep.json").write_text(json.dumps(data))
            with pytest.raises(ValueError, match=r"sweep\.json: "):
                SweepFile.load(tmp_path)
