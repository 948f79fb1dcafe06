"""The rates as a picture."""

from collections.abc import Sequence
from pathlib import Path
from statistics import median

from matplotlib.figure import Figure

from .method import brief, ratios
from .rates import Comparison


def draw(results: Sequence[Comparison], file: Path) -> None:
    """A group of bars for each comparison, on a linear scale of its own."""
    figure = Figure(figsize=(8, 1.2 * len(results)), layout="constrained")
    grid = figure.subplots(len(results), height_ratios=[1 + len(r.peers) for r in results])
    for axes, result in zip(grid, results, strict=True):
        rates = [median(each) for each in (result.ours, *result.peers.values())]
        gaps = [median(ratios(result.ours, theirs)) for theirs in result.peers.values()]
        notes = ["", *(f"   (wildsuit: {gap:.3g}x)" for gap in gaps)]
        colours = ["#1a73e8", *["#9aa0a6"] * len(gaps)]
        bars = axes.barh(["wildsuit", *result.peers], rates, color=colours)
        axes.bar_label(bars, [brief(r) + n for r, n in zip(rates, notes, strict=True)], padding=4)
        axes.invert_yaxis()
        axes.set_title(result.work, loc="left", fontsize="medium", fontweight="bold")
        axes.set(xticks=[], xlim=(0, 1.4 * max(rates)))
        axes.tick_params(left=False)
        axes.spines[["top", "right", "bottom"]].set_visible(False)
    figure.savefig(file, dpi=130)
