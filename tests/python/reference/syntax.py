"""Pipeline text is close enough to Python, precedence included, for Python's parser to read it."""

import ast
import copy
import datetime
import re

from .frame import Failure

DEFINITION = re.compile(r"\s*def (\w+)\((.*?)\) = (.*?);", re.DOTALL)
WORDS = {"true": True, "false": False, "null": None}
SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400}


class Inliner(ast.NodeTransformer):
    def __init__(self, definitions, arguments):
        self.definitions, self.arguments = definitions, arguments

    def visit_Name(self, node):
        return ast.Constant(WORDS[node.id]) if node.id in WORDS else self.arguments.get(node.id, node)

    def visit_Call(self, node):
        name = node.func.id
        arguments = [self.visit(argument) for argument in node.args]
        if name in self.definitions:
            parameters, body = self.definitions[name]
            return Inliner({}, dict(zip(parameters, arguments, strict=True))).visit(copy.deepcopy(body))
        if name == "date":
            return ast.Constant(datetime.date.fromisoformat(arguments[0].value))
        if name == "duration":
            count, unit = re.fullmatch(r"(\d+)(\w)", arguments[0].value).groups()
            return ast.Constant(datetime.timedelta(seconds=int(count) * SECONDS[unit]))
        return ast.Call(node.func, arguments, [self.visit(option) for option in node.keywords])


def parse(text):
    """The syntax tree, with every `def` inlined and every literal a constant."""
    definitions = {}

    def tree(source):
        return Inliner(definitions, {}).visit(ast.parse(f"({source})", mode="eval").body)

    while found := DEFINITION.match(text):
        name, parameters, body = found.groups()
        definitions[name] = (re.findall(r"\w+", parameters), tree(body))
        text = text[found.end() :]
    return tree(text)


def stages(node):
    return [*stages(node.left), node.right] if isinstance(node, ast.BinOp) else [node]


def items(node):
    """The members of a list, where one item may stand for a list of itself and None for an empty one."""
    if node is None:
        return []
    return node.elts if isinstance(node, ast.List) else [node]


def is_call(node, name):
    return isinstance(node, ast.Call) and node.func.id == name


def literal(node, default=None):
    try:
        return default if node is None else ast.literal_eval(node)
    except ValueError:
        raise Failure("a constant is needed") from None
