"""Draws docs/speed.svg, from the table of step times in docs/performance.md."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

DOCS = Path(__file__).parents[1] / "docs"
COLUMNS = {"graph mode / PyTorch": "msjax, graph mode", "PyNative / PyTorch": "msjax, PyNative mode"}


def main():
    table = "| Step time" + (DOCS / "performance.md").read_text("utf-8").split("| Step time")[1].split("\n\n")[0]
    header, _, *rows = ([cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines())
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "msjax", "font.size": 9})
    figure, axes = plt.subplots(figsize=(7.5, 2.4), layout="constrained")
    for offset, color, (column, label) in zip((-0.2, 0.2), ("#3f51b5", "#9fa8da"), COLUMNS.items(), strict=True):
        ratios = [float(row[header.index(column)].split()[0]) for row in rows]
        axes.bar(np.arange(len(rows)) + offset, ratios, 0.4, label=label, color=color)
    axes.axhline(1, color="black", linewidth=0.8, label="PyTorch, eager")
    axes.set_xticks(range(len(rows)), [row[0].replace(" ", "\n") for row in rows])
    axes.set(ylim=(0, 1.55), title="Time of a training step on two CPU cores, relative to PyTorch (lower is faster)")
    axes.legend(ncols=3, frameon=False, loc="upper left")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(DOCS / "speed.svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))


if __name__ == "__main__":
    main()
