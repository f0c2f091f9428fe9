"""Draws Figs 3, 4 and 6 of Human Knowledge Models into docs/images."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from common import ROOT
from matplotlib.figure import Figure
from peers import Scores

COLOURS = {
    "thumbrule": "#d55e00",
    "XGBoost, 4 stumps": "#cc79a7",
    "Skope-Rules": "#e69f00",
    "RuleFit": "#56b4e9",
    "Decision tree": "#009e73",
    "XGBoost": "#0072b2",
}
SIZE_COLOURS = {"1": "#999999", "2": "#009e73", "3": "#e69f00", "4": "#d55e00"}


def gap(scores: Scores) -> float:
    """The paper's stability figure, S."""
    return abs(scores["train"] - scores["test"]) / scores["train"]


@contextmanager
def panels(file: str, sets: dict[str, Any], x: str, y: str) -> Iterator[list[tuple[Any, Any]]]:
    """Gives each set its axes, then adds the legend and saves."""
    columns = min(3, len(sets))
    figure = Figure(figsize=(9, 5.2 if len(sets) > columns else 4.2), layout="constrained")
    axes = figure.subplots(len(sets) // columns, columns).ravel()
    for panel, name in zip(axes, sets, strict=True):
        panel.set_title(name, fontsize="medium")
        panel.spines[["top", "right"]].set_visible(False)
    yield list(zip(axes, sets.values(), strict=True))
    figure.supxlabel(x, fontsize="medium")
    figure.supylabel(y, fontsize="medium")
    figure.legend(
        *axes[0].get_legend_handles_labels(),
        loc="outside upper center",
        ncols=6,
        frameon=False,
        fontsize="small",
    )
    folder = ROOT / "docs" / "images"
    folder.mkdir(exist_ok=True)
    figure.savefig(folder / file, dpi=90)


def distributions(results: dict[str, dict[str, list[Scores]]]) -> None:
    """A dot for each split, since they are too few for the paper's histograms."""
    with panels("hkm-quality.png", results, "Held-out F1: each split, and the mean", "") as drawn:
        for panel, methods in drawn:
            for height, method in enumerate(["XGBoost", "Decision tree", "thumbrule"]):
                f1, colour = [split["test"] for split in methods[method]], COLOURS[method]
                heights = height + np.linspace(-0.2, 0.2, len(f1))
                panel.scatter(f1, heights, s=16, color=colour, label=method)
                panel.vlines(np.mean(f1), height - 0.35, height + 0.35, color=colour)
            baseline = np.mean([split["test"] for split in methods["Always yes"]])
            panel.axvline(baseline, color="grey", linestyle=":", label="Always yes")
            panel.set_yticks([])
            panel.locator_params("x", nbins=5)


def stability(results: dict[str, dict[str, list[Scores]]]) -> None:
    x, y = "S: |training F1 − held-out F1| / training F1", "Share of splits at or below S"
    with panels("hkm-stability.png", results, x, y) as drawn:
        for panel, methods in drawn:
            for method, colour in COLOURS.items():
                width = 2.5 if method == "thumbrule" else 1.2
                panel.ecdf(
                    list(map(gap, methods[method])), color=colour, label=method, linewidth=width
                )
            panel.set_xlim(left=0)


def landscapes(sets: dict[str, dict[str, list[list[float]]]]) -> None:
    with panels("hkm-sizes.png", sets, "Held-out recall", "Held-out precision") as drawn:
        for panel, points in drawn:
            for size, colour in SIZE_COLOURS.items():
                panel.scatter(
                    *points[size], s=9, alpha=0.6, linewidths=0, color=colour, label=f"Size {size}"
                )
            panel.plot(
                *points["XGBoost"], color=COLOURS["XGBoost"], label="XGBoost, every threshold"
            )
            panel.set(xlim=(0, 1.02), ylim=(0, 1.02))
