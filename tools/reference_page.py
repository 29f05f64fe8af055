"""The text of docs/reference.md, from the verbs and functions that the engine registers."""

from shoal import _native

HEAD = """\
# Reference

<!-- Written by `make generate`. -->

Every verb and function of the [pipeline language](pipelines.md). `shoal --list NAME` shows one.

In a signature, `x..` stands for several arguments, `name = e..` for definitions, and what follows `*` or
`..` must be passed by name."""

SECTIONS = {
    "verb": (
        "Verbs",
        "A verb makes a table from a table. See [row order](row-order.md) and [joins](joins.md).",
    ),
    "aggregate": (
        "Aggregates",
        "One value per group, from the rows where `where` is true. See [nulls](pipelines.md#nulls-and-nan).",
    ),
    "window": (
        "Windows",
        "One value per row, from the rows of its group. See [windows](row-order.md#windows).",
    ),
    "scalar": (
        "Scalar functions",
        "One value from the values of one row, or of one group. See [types](pipelines.md#types).",
    ),
}


def page() -> str:
    rows: dict[str, list[str]] = {kind: [] for kind in SECTIONS}
    for kind, _, signature, summary in _native.catalog():
        cells = (cell.replace("|", r"\|") for cell in (f"`{signature}`", summary))
        rows[kind].append(f"| {' | '.join(cells)} |")
    parts = [HEAD]
    for kind, (title, introduction) in SECTIONS.items():
        parts += [f"## {title}", introduction, "\n".join(["| call | meaning |", "|---|---|", *rows[kind]])]
    return "\n\n".join(parts) + "\n"
