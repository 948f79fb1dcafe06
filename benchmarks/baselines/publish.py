"""From the jobs' results to the shipped scoreboard, the manual's tables and its curves."""

import json
import math
import re
import statistics
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, NullFormatter

from wildsuit.agents.arena.picture import picture_bytes
from wildsuit.agents.arena.statistics import Z_95, t_95
from wildsuit.agents.suite.tasks import SUITE, TASKS
from wildsuit.agents.suite.trial import Estimate
from wildsuit.envs.files.disk import write_atomically

from .jobs import BASELINES, SEEDS

ROOT = Path(__file__).parents[2]
Results = dict[str, dict[str, list[dict[str, Any]]]]  # By baseline and task, one for each seed.
Rows = dict[str, dict[str, dict[str, Any]]]
_BLOCK = re.compile(r"(?<=<!-- scoreboard -->\n).*?(?=<!-- end of scoreboard -->)", re.DOTALL)


def publish(folder: Path, root: Path = ROOT) -> None:
    results: Results = defaultdict(lambda: defaultdict(list))
    for file in sorted(folder.glob("*.json")):
        result = json.loads(file.read_text("utf-8"))
        results[result["baseline"]][result["task"]].append(result)
    if not results:
        raise SystemExit(f"{folder} holds no results")
    rows = {
        baseline.title: {task: cell(results[name][task]) for task in TASKS if task in results[name]}
        for name, baseline in BASELINES.items()
        if name in results
    }
    rows = dict(sorted(rows.items(), key=lambda row: -_mean(row[1]).mean))
    board = json.dumps({"suite": SUITE, "rows": rows}, indent=1)
    write_atomically(
        root / "agents/benchmark/scoreboard.json", re.sub(r"\n {4}|\n {3}(?=})", " ", board) + "\n"
    )
    page = table(rows, TASKS)
    if any(BASELINES[name].learner for name in results):
        write_atomically(root / "docs/baselines.png", draw_curves(results))
        page += "\n![Each learner's score against its decisions, at each task](baselines.png)\n"
    _fill_in(root / "docs/benchmark.md", page)
    _fill_in(root / "README.md", table(rows, ()))


def cell(seeds: list[dict[str, Any]]) -> dict[str, Any]:
    """The mean over seeds, with a margin that covers both them and the deals.

    Each seed has deals of its own, so the seeds' spread holds both kinds of noise. That of the
    deals is known, and only the rest needs Student's quantile. Resampling three seeds, as a
    bootstrap would, gives intervals that are far too short.
    """
    scored = Estimate.mean_of([Estimate(each["score"], each["margin"]) for each in seeds])
    margin, count = scored.margin, len(seeds)
    if count > 1:
        spread = statistics.variance(each["score"] for each in seeds) / count
        of_seeds = max(spread - (scored.margin / Z_95) ** 2, 0)
        margin = math.hypot(margin, t_95(count - 1) * math.sqrt(of_seeds))
    games = sum(each["games"] for each in seeds)
    figures = {"score": round(scored.mean, 2), "margin": round(margin, 2)}
    return figures | {"seeds": count, "games": games}


def table(rows: Rows, tasks: tuple[str, ...]) -> str:
    """Markdown, with the overall score and then these tasks. A learner short of seeds says so."""
    learners = {baseline.title for baseline in BASELINES.values() if baseline.learner}
    lines = [
        ["Agent", "Overall", *(f"`{task}`" for task in tasks)],
        ["---", *["--:"] * (len(tasks) + 1)],
    ]
    for title, cells in rows.items():
        seeds = min(each["seeds"] for each in cells.values())
        short = title in learners and seeds < len(SEEDS)
        overall = f"**{_figure(_mean(cells))}**" * (len(cells) == len(TASKS))
        scores = [_figure(_estimate(cells[task])) if task in cells else "" for task in tasks]
        if overall or tasks:
            lines.append([title + f" ({seeds} of {len(SEEDS)} seeds)" * short, overall, *scores])
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def draw_curves(results: Results) -> bytes:
    """A line is the mean of the seeds, and its band their range."""
    figure = Figure(figsize=(11, 5.4), layout="constrained")
    *panels, spare = figure.subplots(2, 4, sharex=True).flat
    learners = [name for name in BASELINES if BASELINES[name].learner and name in results]
    lines = {}
    for axes, task in zip(panels, TASKS, strict=False):  # The exact task has no curve.
        axes.axhline(100, color="grey", linestyle="--", linewidth=1)
        for number, name in enumerate(learners):
            if curves := [each["curve"] for each in results[name].get(task, [])]:
                steps = [at for at, _ in curves[0]]
                scores = np.array([np.interp(steps, *zip(*each, strict=True)) for each in curves])
                style: Any = {"color": f"C{number}"}
                (lines[BASELINES[name].title],) = axes.plot(steps, scores.mean(0), ".-", **style)
                axes.fill_between(steps, scores.min(0), scores.max(0), alpha=0.2, lw=0, **style)
        axes.set(title=task, xscale="log")
        axes.xaxis.set(major_formatter=EngFormatter(sep=""), minor_formatter=NullFormatter())
        axes.grid(alpha=0.3)
    spare.axis("off")
    spare.legend(lines.values(), lines.keys(), loc="center", frameon=False, fontsize=9)
    figure.supxlabel("decisions of the learner")
    figure.supylabel("score on validation deals")
    return picture_bytes(figure, "png", dpi=100)


def _estimate(cell: dict[str, Any]) -> Estimate:
    return Estimate(cell["score"], cell["margin"])


def _mean(cells: dict[str, dict[str, Any]]) -> Estimate:
    return Estimate.mean_of([_estimate(each) for each in cells.values()])


def _figure(estimate: Estimate) -> str:
    return f"{estimate.mean:z.0f}" + f" ±{math.ceil(estimate.margin)}" * (estimate.margin > 0)


def _fill_in(page: Path, text: str) -> None:
    filled, blocks = _BLOCK.subn(lambda _: f"\n{text}\n", page.read_text("utf-8"))
    if blocks:
        write_atomically(page, filled)
    else:
        print(f"{page.name} has no <!-- scoreboard --> block for this:\n{text}")
