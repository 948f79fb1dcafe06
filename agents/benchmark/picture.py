"""A scorecard as a picture: a row for each task, with the scoreboard's baselines beside it."""

from collections.abc import Mapping

from matplotlib.figure import Figure

from ..arena.picture import add_title, picture_bytes
from ..suite.trial import Estimate
from . import scoreboard

_MARKERS = "vs^DPX<>p*"


def draw_card(
    title: str, scores: Mapping[str, Estimate], overall: Estimate | None, file_format: str
) -> bytes:
    own = dict(scores) | ({"overall": overall} if overall else {})
    baselines = [scoreboard.rows_at(scores if name == "overall" else [name]) for name in own]
    figure = Figure(figsize=(9, 2.2 + 0.5 * len(own)), layout="constrained")
    add_title(figure, title)
    axes = figure.subplots()
    for end in (0, 100):
        axes.axvline(end, color="0.6", linewidth=0.8)
    means, margins = zip(*own.values(), strict=True)
    axes.errorbar(means, range(len(own)), xerr=margins, fmt="ko", capsize=3, label="this agent")
    for row, mean in enumerate(means):
        axes.text(mean, row - 0.14, f"{mean:z.0f}", ha="center", va="bottom", fontsize=8)
    for number, name in enumerate(scoreboard.rows()):
        if spots := [(at[name].mean, row + 0.25) for row, at in enumerate(baselines) if name in at]:
            marker = _MARKERS[number % len(_MARKERS)]
            axes.plot(*zip(*spots, strict=True), marker, markersize=4, alpha=0.8, label=name)
    axes.set_yticks(range(len(own)), list(own))
    axes.set_ylim(len(own) - 0.4, -0.6)
    axes.set_xlabel("score, with 95% interval")
    axes.grid(axis="x", alpha=0.3)
    figure.legend(loc="outside lower center", ncols=4, frameon=False, fontsize=8)
    return picture_bytes(figure, file_format, dpi=130)
