"""Print the manual's coverage page. With a namespace such as `mindspore.ops`, print what msjax lacks there."""

import sys
import textwrap
from pathlib import Path

from msjax._cli.check.verdicts import look_up

HERE = Path(__file__).parent
PAGE = """# Coverage

`python tests/api/table.py > docs/coverage.md` writes this page, and `python tests/api/table.py mindspore.ops` lists
what one namespace lacks. It counts names that exist. [Recorded cases](development.md) check what they compute, and
[the differences](differences.md) say why names are left out.

## Programs that MindSpore's authors wrote

Each program ran on both MindSpore 2.10.0 and msjax, on CPU, and counts only if it works on MindSpore.

| Programs | Method | Work on msjax |
| --- | --- | --- |
| MindSpore's own CPU tests | 917 files of `tests/st`, without tests of private modules. | 3,432 of 3,535 (97.1%) |
| The examples in its docstrings | Values are compared, or shapes where they are random. | 2,430 of 2,454 (99.0%) |
| The cells of its English tutorials | Each page's cells run in order, offline, and must raise no error. | 336 of 336 |

Most of the tests that fail expect an error where msjax accepts the input, or another wording. The others pin
MindSpore's random streams, its last bits, or a [difference](differences.md), and a few give input that msjax refuses.
The examples that fail show such differences, or results that are not unique, such as the signs of singular vectors.

## What real code uses

A static scan of 1,059 MindSpore projects in 23 public repositories found the names and import paths in
`tests/api/in_use.tsv`. Some are private, or gone from MindSpore 2.10.0. A path counts if it can be imported,
whichever of its names msjax has. Placeholders do not count.

| Used by at least | Names and paths | In msjax | Share |
| --- | --- | --- | --- |
{by_use}

Missing, with the number of projects:

{missing}

## All public names of MindSpore 2.10.0

| Namespace | Names | In msjax | Share |
| --- | --- | --- | --- |
{by_namespace}"""


def in_use():
    """(name, "module" or "name", projects) for each row."""
    rows = [line.split("\t") for line in (HERE / "in_use.tsv").read_text().splitlines() if not line.startswith("#")]
    return [(name, kind, int(count)) for name, kind, count in rows]


def public_names():
    """For each namespace, whether msjax has each name."""
    rows = [(space, names) for space, *names in map(str.split, (HERE / "public_names.txt").read_text().splitlines())]
    return {space: {name: not look_up(f"{space}.{name}").missing for name in names} for space, names in rows}


def row(label, present):
    return f"| {label} | {len(present)} | {sum(present)} | {sum(present) / len(present):.1%} |"


def page():
    used = [(name, count, not look_up(name, name * (kind == "module")).missing) for name, kind, count in in_use()]
    by_use = [row(f"{least} projects", [has for _, count, has in used if count >= least]) for least in (20, 5, 2)]
    missing = ", ".join(f"`{name.removeprefix('mindspore.')}`\0({count})" for name, count, has in used if not has)
    by_namespace = [row(f"`{space}`", list(names.values())) for space, names in public_names().items()]
    return PAGE.format(
        by_use="\n".join(by_use),
        missing=textwrap.fill(missing, 120).replace("\0", " "),
        by_namespace="\n".join(by_namespace),
    )


if __name__ == "__main__":
    print(" ".join(name for name, has in public_names()[sys.argv[1]].items() if not has) if sys.argv[1:] else page())
