"""The pivots."""

from .frame import Column, Failure, common_kind, convert, split
from .syntax import items, literal
from .verbs import drop, names


def pivot_longer(frame, *columns, names_to=None, values_to=None):
    cells = [(row, name) for row in range(frame.nrow) for name in names(columns)]
    kind = common_kind(*(frame[name].kind for name in names(columns)))
    labels = Column("text", [name for _, name in cells])
    values = Column.of(kind, [frame[name].values[row] for row, name in cells])
    repeated = drop(frame, *columns).take([row for row, _ in cells])
    labelled = repeated.with_new_column(literal(names_to, "name"), labels)
    return labelled.with_new_column(literal(values_to, "value"), values)


def pivot_wider(frame, names_from, values_from, keys=None, fill=None):
    labels, cells = frame[names_from.id].values, frame[values_from.id]
    kept = frame.only(names(items(keys))) if keys else drop(frame, names_from, values_from)
    lines = split(range(frame.nrow), [column.values for column in kept.columns.values()])
    result = kept.take([rows[0] for rows in lines])
    for label in dict.fromkeys(labels):
        found = [[cells.values[row] for row in rows if labels[row] == label] for rows in lines]
        if any(len(values) > 1 for values in found):
            raise Failure("two values for one cell")
        values = [values[0] if values else convert(literal(fill), cells.kind) for values in found]
        result = result.with_new_column(str(label), Column(cells.kind, values))
    return result


VERBS = {"pivot_longer": pivot_longer, "pivot_wider": pivot_wider}
