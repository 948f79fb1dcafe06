"""The rates as a picture."""

from collections.abc import Sequence
from pathlib import Path
from statistics import median

from matplotlib.figure import Figure

from .method import brief, ratios
from .rates import Comparison


def draw(results: Sequence[Comparison], file: Path) -> None:
    """A group of bars for each comparison, on a linear scale of its own."""
    heights = [len(result.ours) + len(result.peers) for result in results]
    figure = Figure(figsize=(8, 0.4 * (sum(heights) + len(results))), layout="constrained")
    grid = figure.subplots(len(results), height_ratios=heights)
    for axes, result in zip(grid, results, strict=True):
        contestants, fastest_peer = result.ours | result.peers, next(iter(result.peers.values()))
        rates = [median(each) for each in contestants.values()]
        notes = [f"   ({median(ratios(each, fastest_peer)):.3g}x)" for each in result.ours.values()]
        notes += [""] * len(result.peers)
        colours = ["#1a73e8"] * len(result.ours) + ["#9aa0a6"] * len(result.peers)
        bars = axes.barh(list(contestants), rates, color=colours)
        axes.bar_label(bars, [brief(r) + n for r, n in zip(rates, notes, strict=True)], padding=4)
        axes.invert_yaxis()
        axes.set_title(result.work, loc="left", fontsize="medium", fontweight="bold")
        axes.set(xticks=[], xlim=(0, 1.4 * max(rates)))
        axes.tick_params(left=False)
        axes.spines[["top", "right", "bottom"]].set_visible(False)
    figure.savefig(file, dpi=130)
