"""Evaluates an expression over a whole frame, one node at a time."""

import ast
import copy
import enum
import inspect
import itertools
from dataclasses import dataclass

import pyarrow as pa

from .aggregates import AGGREGATES, COLUMN_PARAMETERS
from .frame import Column, Failure, Unspecified, convert, fit, kind_of, ordered
from .scalars import SCALARS, attempt, check
from .syntax import is_call, items, literal
from .windows import WINDOWS, ranks

BY_POSITION = ("first", "last", "nth")


class Per(enum.IntEnum):
    """What an expression has one value for. A group column serves as a value per group or per row."""

    TABLE = 0
    GROUP = 1
    KEY = 2
    ROW = 3


@dataclass(frozen=True)
class Result:
    per: Per
    kind: str
    values: list


class Evaluator:
    def __init__(self, frame):
        self.frame = frame
        self.groups = frame.groups()
        self.group_of_row = {row: group for group, rows in enumerate(self.groups) for row in rows}
        self.summaries = {}  # the names that `summarize` has defined so far
        self.in_aggregate = False

    def spread(self, result, per):
        """The result's values, one for each `per`."""
        if result.per == Per.TABLE:
            return result.values * {Per.TABLE: 1, Per.GROUP: len(self.groups)}.get(per, self.frame.nrow)
        if result.per == Per.GROUP and per > Per.GROUP:
            return [result.values[self.group_of_row[row]] for row in range(self.frame.nrow)]
        if result.per == Per.KEY and per == Per.GROUP:
            return [result.values[rows[0]] for rows in self.groups]
        if result.per == Per.ROW and per == Per.GROUP:
            raise Failure("a value per row where one per group is needed")
        return result.values

    def column(self, node, per=Per.ROW):
        result = self.evaluate(node)
        return Column(result.kind, check(self.spread(result, per)))

    def sort_keys(self, nodes):
        keys = [(node.args[0], True) if is_call(node, "desc") else (node, False) for node in nodes]
        return [(self.column(node).values, descending) for node, descending in keys]

    def evaluate(self, node):
        match node:
            case ast.Constant(value):
                return Result(Per.TABLE, kind_of(pa.scalar(value).type), [value])
            case ast.Name(name):
                return self.name(name)
            case ast.UnaryOp(operator, operand):
                return self.scalar(type(operator).__name__, [operand])
            case ast.BinOp(base, ast.Pow(), ast.UnaryOp(ast.USub(), ast.Constant(exponent))) if exponent:
                return self.scalar("Pow", [base, ast.Constant(-float(exponent))])
            case ast.BinOp(left, operator, right):
                return self.scalar(type(operator).__name__, [left, right])
            case ast.BoolOp(operator, operands):
                return self.scalar(type(operator).__name__, operands)
            case ast.Compare(left, [operator], [right]):
                return self.scalar(type(operator).__name__, [left, *items(right)])
            case ast.Compare(left, operators, rest):
                links = zip(operators, itertools.pairwise([left, *rest]), strict=True)
                return self.scalar("And", [ast.Compare(a, [operator], [b]) for operator, (a, b) in links])
            case ast.Call(ast.Name(name), arguments, options):
                return self.call(name, arguments, {option.arg: option.value for option in options})
        raise NotImplementedError(ast.dump(node))

    def name(self, name):
        if name in self.summaries and not (self.in_aggregate and name in self.frame.columns):
            return Result(Per.GROUP, self.summaries[name].kind, self.summaries[name].values)
        column = self.frame[name]
        return Result(Per.KEY if name in self.frame.keys else Per.ROW, column.kind, column.values)

    def call(self, name, arguments, options):
        if name == "over":
            inner = Evaluator(self.frame.grouped_by(key.id for key in arguments[1:]))
            result = inner.evaluate(arguments[0])
            return Result(Per.ROW, result.kind, inner.spread(result, Per.ROW))
        if name == "n":
            return self.aggregate("count", [ast.Constant(1)], **options)
        if name in AGGREGATES:
            return self.aggregate(name, arguments, **options)
        if name == "row_index":
            before = self.window("cumsum", [ast.Constant(1)], **options)
            return Result(Per.ROW, "int", [count - 1 for count in before.values])
        if name in ("rank", "dense_rank"):
            return self.rank(arguments, dense=name == "dense_rank")
        if name in WINDOWS:
            return self.window(name, arguments, **options)
        if name == "case_when":
            options = {"default": ast.Constant(None), **options}
        return self.scalar(name, [*arguments, *options.values()])

    def scalar(self, name, nodes):
        kind_rule, function = SCALARS[name]
        operands = [self.evaluate(node) for node in nodes]
        per = max(operand.per for operand in operands)
        kind = kind_rule(*(operand.kind for operand in operands))
        rows = zip(*(self.spread(operand, per) for operand in operands), strict=True)
        return Result(per, kind, [convert(attempt(function, *values), kind) for values in rows])

    def bind(self, function, arguments, options):
        """A function's arguments by name: those that are columns, and those that are constants."""
        nodes = inspect.signature(function).bind(*arguments, **options).arguments
        columns = {name: self.evaluate(node) for name, node in nodes.items() if name in COLUMN_PARAMETERS}
        return columns, {name: literal(node) for name, node in nodes.items() if name not in columns}

    def aggregate(self, name, arguments, where=None, skip_nulls=None, **options):
        aggregate = AGGREGATES[name]
        inner = copy.copy(self)
        inner.in_aggregate = True
        operands, constants = inner.bind(aggregate.compute, arguments, options)
        kind = aggregate.kind(*(operand.kind for operand in operands.values()))
        columns = {parameter: self.spread(operand, Per.ROW) for parameter, operand in operands.items()}
        wanted = inner.column(where or ast.Constant(True)).values

        def reduce(rows):
            complete = [row for row in rows if all(values[row] is not None for values in columns.values())]
            if literal(skip_nulls, aggregate.skip_nulls):
                rows = complete
            elif rows != complete and name not in BY_POSITION:
                return None
            if not rows:
                return aggregate.empty
            lists = {parameter: [values[row] for row in rows] for parameter, values in columns.items()}
            return fit(convert(aggregate.compute(**lists, **constants), kind), kind)

        for values in columns.values():
            check(list(itertools.compress(values, wanted)))
        groups = [[row for row in rows if wanted[row]] for rows in self.groups]
        return Result(Per.GROUP, kind, [attempt(reduce, rows) for rows in groups])

    def window(self, name, arguments, order_by=None, **options):
        kind_rule, function = WINDOWS[name]
        operands, constants = self.bind(function, arguments, options)
        kind, x = kind_rule(operands["x"].kind), check(self.spread(operands["x"], Per.ROW))
        try:
            keys = self.sort_keys(items(order_by))
        except Failure as failure:
            if name.startswith("fill_") and None not in x:
                raise Unspecified("with nothing to fill, the order is not needed") from failure
            raise
        values = {}
        for group in self.groups:
            rows = ordered(group, keys)
            if keys and name.startswith("rolling"):
                constants["times"] = [keys[0][0][row] for row in rows]
            values.update(zip(rows, function([x[row] for row in rows], **constants), strict=True))
        return Result(
            Per.ROW, kind, [fit(convert(values[row], kind), kind) for row in range(self.frame.nrow)]
        )

    def rank(self, arguments, dense):
        keys = self.sort_keys(arguments)
        values = {row: rank for rows in self.groups for row, rank in ranks(rows, keys, dense).items()}
        return Result(Per.ROW, "int", [values.get(row) for row in range(self.frame.nrow)])
