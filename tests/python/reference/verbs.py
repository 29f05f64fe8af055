"""The verbs on one table. Each takes a frame, then its arguments as syntax trees."""

import ast
from functools import partial

from .evaluator import Evaluator, Per
from .frame import Failure, Frame, identity, is_nan, ordered, split
from .syntax import is_call, literal, parse


def names(nodes):
    return [node.id for node in nodes]


def mutate(frame, /, **definitions):
    for name, node in definitions.items():
        frame = frame.with_column(name, Evaluator(frame).column(node))
    return frame


def ungroup(frame):
    return frame.grouped_by([])


def group_by(frame, /, *keys, order=None, **computed):
    frame = mutate(ungroup(frame), **computed)
    keys = [*keys, *map(ast.Name, computed)]
    if literal(order, "original") != "original":
        frame = VERBS[literal(order)](frame, *keys)
    frame.only(names(keys))
    return frame.grouped_by(names(keys))


def summarize(frame, /, **definitions):
    evaluator = Evaluator(frame)
    keys = {key: frame[key].take([rows[0] for rows in evaluator.groups]) for key in frame.keys}
    result = Frame(keys, len(evaluator.groups), frame.keys)
    for name, node in definitions.items():
        evaluator.summaries[name] = evaluator.column(node, Per.GROUP)
        result = result.with_column(name, evaluator.summaries[name])
    return ungroup(result)


def count(frame, *keys):
    return summarize(frame.grouped_by([*frame.keys, *names(keys)]), n=parse("n()"))


def select(frame, /, *kept, **definitions):
    chosen = [*names(kept), *definitions]
    return mutate(frame, **definitions).only([key for key in frame.keys if key not in chosen] + chosen)


def drop(frame, *dropped):
    ungroup(frame).only(names(dropped))
    return frame.only([name for name in frame.columns if name not in names(dropped)])


def rename(frame, /, **old_names):
    ungroup(frame).only(names(old_names.values()))
    new_name = {name: name for name in frame.columns} | {old.id: new for new, old in old_names.items()}
    result = Frame({}, frame.nrow)
    for name, column in frame.columns.items():
        result = result.with_new_column(new_name[name], column)
    return result.grouped_by(new_name[key] for key in frame.keys)


def verdicts(evaluator, conditions, per, skip_nulls):
    values = evaluator.column(ast.BoolOp(ast.And(), list(conditions)), per).values
    if evaluator.frame.nrow and None in values and not literal(skip_nulls, False):
        raise Failure("a condition is null")
    return values


def filter_rows(frame, *conditions, skip_nulls=None):
    evaluator = Evaluator(frame)
    if any(evaluator.evaluate(condition).per < Per.KEY for condition in conditions):
        raise Failure("a condition has no value per row")
    keep = verdicts(evaluator, conditions, Per.ROW, skip_nulls)
    return frame.take([row for row in range(frame.nrow) if keep[row]])


def filter_groups(frame, *conditions, skip_nulls=None):
    evaluator = Evaluator(frame)
    keep = verdicts(evaluator, conditions, Per.GROUP, skip_nulls)
    return frame.take([row for row in range(frame.nrow) if keep[evaluator.group_of_row[row]]])


def rearrange(frame, nodes, arrange):
    """Puts each group's rows, as `arrange(rows, keys)` orders them, into the places that the group owns."""
    evaluator = Evaluator(frame)
    if any(
        evaluator.evaluate(node.args[0] if is_call(node, "desc") else node).per < Per.ROW for node in nodes
    ):
        raise Failure("a key has one value per group")
    keys = evaluator.sort_keys(nodes)
    source = {}
    for rows in evaluator.groups:
        source.update(zip(rows, arrange(rows, keys), strict=True))
    return frame.take([source[place] for place in range(frame.nrow)])


def sort(frame, *keys, nulls=None):
    return rearrange(frame, keys, partial(ordered, nulls_first=literal(nulls) == "first"))


def cluster(frame, *keys):
    def arrange(rows, keys):
        return [row for equal in split(rows, [values for values, _ in keys]) for row in equal]

    return rearrange(frame, keys, arrange)


def keep_in_each_group(frame, choose):
    return frame.take(sorted(row for rows in frame.groups() for row in choose(rows)))


def distinct(frame, *keys):
    columns = [Evaluator(frame).column(key).values for key in keys or map(ast.Name, frame.columns)]
    return keep_in_each_group(frame, lambda rows: [equal[0] for equal in split(rows, columns)])


def head(frame, n):
    return keep_in_each_group(frame, lambda rows: rows[: literal(n)])


def tail(frame, n):
    return keep_in_each_group(frame, lambda rows: rows[::-1][: literal(n)])


def slice_rows(frame, start, stop):
    return keep_in_each_group(frame, lambda rows: rows[literal(start) : literal(stop)])


def best(frame, n, key, ties=None, *, descending):
    values = Evaluator(frame).column(key).values
    picked = []
    for group in frame.groups():
        candidates = [row for row in group if values[row] is not None and not is_nan(values[row])]
        rows = ordered(candidates, [(values, descending)])
        winners = rows[: literal(n)]
        if literal(ties, False):
            winning = {identity(values[row]) for row in winners}
            winners = [row for row in rows if identity(values[row]) in winning]
        picked += winners
    return frame.take(picked)


VERBS = {
    "filter": filter_rows,
    "slice": slice_rows,
    "top": partial(best, descending=True),
    "bottom": partial(best, descending=False),
    **{verb.__name__: verb for verb in (group_by, ungroup, summarize, count, mutate, select, drop, rename)},
    **{verb.__name__: verb for verb in (filter_groups, sort, cluster, distinct, head, tail)},
}
