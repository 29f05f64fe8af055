"""Shoal's meaning in plain Python: lists, loops and no shortcuts, for the engine to be compared with."""

import decimal

from . import joins, reshaping, verbs
from .frame import Failure, Frame, Unspecified
from .syntax import parse, stages

__all__ = ["Failure", "Frame", "Unspecified", "run"]

VERBS = verbs.VERBS | reshaping.VERBS


def run(frame, text, tables=None):
    """The frame that a pipeline gives. Raises Failure where Shoal must, Unspecified where it may choose."""
    with decimal.localcontext(prec=100):
        return _run_stages(frame, stages(parse(text)), {"input": frame, **(tables or {})})


def _run_stages(frame, calls, tables):
    def table(node):
        source, *rest = stages(node)
        if source.id not in tables:
            raise Failure(f"no table is named {source.id}")
        return _run_stages(tables[source.id], rest, tables)

    for call in calls:
        name, options = call.func.id, {option.arg: option.value for option in call.keywords}
        if name in joins.VERBS:
            frame = joins.VERBS[name](frame, *map(table, call.args), **options)
        else:
            frame = VERBS[name](frame, *call.args, **options)
    return frame
