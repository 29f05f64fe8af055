"""The verbs that take other tables. Joins try every pair of rows."""

import ast
import operator
from dataclasses import dataclass, replace

from .frame import Column, Failure, Frame, common_kind, identity, split
from .syntax import is_call, items, literal

COMPARISONS = {
    ast.Eq: operator.eq,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}


@dataclass(frozen=True)
class Condition:
    left: str
    compare: object
    right: str
    closest: bool = False
    within: object = None

    @staticmethod
    def parse(node):
        if is_call(node, "closest"):
            within = literal(node.keywords[0].value) if node.keywords else None
            return replace(Condition.parse(node.args[0]), closest=True, within=within)
        if isinstance(node, ast.Name):
            return Condition(node.id, operator.eq, node.id)
        return Condition(node.left.id, COMPARISONS[type(node.ops[0])], node.comparators[0].id)

    def holds(self, a, b, nulls_equal):
        if self.compare is operator.eq:
            return identity(a) == identity(b) and (a is not None or nulls_equal)
        if a is None or b is None or not self.compare(a, b):
            return False
        return self.within is None or abs(a - b) <= self.within


def conditions_of(left, right, on):
    conditions = [Condition.parse(node) for node in items(on)]
    for condition in conditions:
        kinds = {left[condition.left].kind, right[condition.right].kind}
        if len(kinds) > 1 and kinds != {"int", "uint64"}:
            raise Failure(f"keys of different types: {sorted(kinds)}")
    return conditions, [condition for condition in conditions if condition.compare is operator.eq]


def matches(left, right, conditions, nulls_equal):
    """For each left row, its right rows."""
    found = [list(range(right.nrow)) for _ in range(left.nrow)]
    for condition in conditions:
        a, b = left[condition.left].values, right[condition.right].values
        found = [
            [other for other in others if condition.holds(a[row], b[other], nulls_equal)]
            for row, others in enumerate(found)
        ]
    for condition in conditions:
        if condition.closest:
            backward = condition.compare in (operator.ge, operator.gt)
            by_value = [sorted(others, key=right[condition.right].values.__getitem__) for others in found]
            found = [others[-1:] if backward else others[:1] for others in by_value]
    return found


def require_unique(frame, keys, nulls_equal):
    columns = [frame[key].values for key in keys]
    rows = [row for row in range(frame.nrow) if nulls_equal or all(c[row] is not None for c in columns)]
    if len(split(rows, columns)) < len(rows):
        raise Failure("a key is repeated")


def merged_key(left, right, pairs):
    values = [right.values[other] if row is None else left.values[row] for row, other in pairs]
    kinds = {left.kind, right.kind}
    return Column("uint64" if kinds == {"int", "uint64"} else common_kind(*kinds), values)


def side_by_side(left, right, pairs, equalities, suffix, merges_keys):
    result = left.take([row for row, _ in pairs]).grouped_by([])
    if merges_keys:
        for key in equalities:
            result = result.with_column(key.left, merged_key(left[key.left], right[key.right], pairs))
    for name, column in right.columns.items():
        if name not in [key.right for key in equalities]:
            new_name = name + suffix if name in left.columns else name
            result = result.with_new_column(new_name, column.take([other for _, other in pairs]))
    return result.grouped_by(left.keys)


def join(left, right, on=None, how=None, suffix=None, nulls_equal=None, validate=None, unmatched=None):
    how, nulls_equal = literal(how, "inner"), literal(nulls_equal, False)
    if (on is None) != (how == "cross"):
        raise Failure("every join but cross needs on")
    conditions, equalities = conditions_of(left, right, on)
    if literal(validate) in ("1:1", "1:m"):
        require_unique(left, [key.left for key in equalities], nulls_equal)
    if literal(validate) in ("1:1", "m:1"):
        require_unique(right, [key.right for key in equalities], nulls_equal)

    found = matches(left, right, conditions, nulls_equal)
    lone_right = [other for other in range(right.nrow) if not any(other in others for others in found)]
    drops_left = how in ("inner", "right", "semi") and not all(found)
    drops_right = how in ("inner", "left") and lone_right
    if literal(unmatched) == "error" and (drops_left or drops_right):
        raise Failure("a row has no match")

    if how in ("semi", "anti"):
        return left.take([row for row, others in enumerate(found) if bool(others) == (how == "semi")])
    no_match = [None] if how in ("left", "full") else []
    pairs = [(row, other) for row, others in enumerate(found) for other in others or no_match]
    if how in ("right", "full"):
        pairs += [(None, other) for other in lone_right]
    return side_by_side(left, right, pairs, equalities, literal(suffix, "_right"), how in ("right", "full"))


def update(left, right, on):
    conditions, equalities = conditions_of(left, right, on)
    found = matches(left, right, conditions, nulls_equal=False)
    if any(len(others) > 1 for others in found):
        raise Failure("two matches")
    for name, column in right.columns.items():
        if name not in [key.right for key in equalities]:
            old = left.columns.get(name, Column("null", [None] * left.nrow))
            values = [
                column.values[others[0]] if others else old.values[row] for row, others in enumerate(found)
            ]
            left = left.with_column(name, Column.of(common_kind(old.kind, column.kind), values))
    return left


def concat(*frames, fill=None):
    columns = {}
    for name in dict.fromkeys(name for frame in frames for name in frame.columns):
        if not literal(fill, False) and any(name not in frame.columns for frame in frames):
            raise Failure(f"a table lacks {name}")
        parts = [frame.columns.get(name, Column("null", [None] * frame.nrow)) for frame in frames]
        kind = common_kind(*(part.kind for part in parts))
        columns[name] = Column.of(kind, [value for part in parts for value in part.values])
    return Frame(columns, sum(frame.nrow for frame in frames), frames[0].keys)


VERBS = {"join": join, "update": update, "concat": concat}
