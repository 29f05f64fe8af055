"""Draws a recorded run's ratios: python -m bench.chart RECORD.json docs/benchmarks.svg"""

import json
from argparse import ArgumentParser
from pathlib import Path
from statistics import geometric_mean

from matplotlib import rc_context
from matplotlib.figure import Figure

COLOURS = {"statistics": "#2b6cb0", "order": "#2f855a", "joins": "#b7791f"}


def draw(ratios: dict[str, float], suites: list[str]) -> Figure:
    figure = Figure(figsize=(7, 0.2 * len(ratios) + 1), layout="constrained")
    axes = figure.subplots()
    # The bars start at parity, so a loss points left.
    bars = axes.barh(
        list(ratios),
        [ratio - 1 for ratio in ratios.values()],
        left=1,
        color=[COLOURS[suite] for suite in suites],
    )
    axes.bar_label(bars, [f"{ratio:.1f}" for ratio in ratios.values()], padding=2)
    ticks = [0.5, 1, 2, 5, 10]
    axes.set(xscale="log", xlim=(0.5, 14), ylim=(len(ratios), -1))
    axes.set_xticks(ticks, [f"{tick}x" for tick in ticks])
    axes.minorticks_off()
    axes.axvline(1, color="black", linewidth=0.8)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(
        [bars[suites.index(suite)] for suite in dict.fromkeys(suites)],
        dict.fromkeys(suites),
        loc="center left",
    )
    axes.set_title(
        f"The fastest peer's time over Shoal's: geometric mean {geometric_mean(ratios.values()):.1f}x"
    )
    return figure


def main() -> None:
    parser = ArgumentParser(prog="python -m bench.chart", description=__doc__)
    parser.add_argument("record", type=Path, help="a JSON file that the benchmark saved")
    parser.add_argument("chart", type=Path, help="the SVG file to write")
    options = parser.parse_args()
    recorded = json.loads(options.record.read_text())["races"]
    races = [race for race in recorded if race["ratio"] and race["workload"]["suite"] in COLOURS]
    with rc_context({"font.size": 8, "svg.fonttype": "none", "svg.hashsalt": "shoal"}):
        ratios = {race["workload"]["name"]: race["ratio"] for race in races}
        figure = draw(ratios, [race["workload"]["suite"] for race in races])
        figure.savefig(options.chart, metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))


if __name__ == "__main__":
    main()
