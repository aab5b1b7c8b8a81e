"""Clocks, and ratios with their spread as Markdown."""

import statistics
import time

CLOCKS = {"wall": time.perf_counter, "cpu": time.process_time}


def median_ratio(values, references):
    return statistics.median(value / reference for value, reference in zip(values, references, strict=True))


def ratio(values, references):
    """The median of the pairwise ratios, and their quartiles."""
    ratios = [value / reference for value, reference in zip(values, references, strict=True)]
    if len(ratios) == 1:
        return f"{ratios[0]:.2f}"
    low, median, high = statistics.quantiles(ratios, method="inclusive")
    return f"{median:.2f} ({low:.2f}-{high:.2f})"


def print_row(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def print_header(*titles):
    print()
    print_row(*titles)
    print_row(*["---"] * len(titles))
