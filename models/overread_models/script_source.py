"""Whether loading some TorchScript source would run any of it, before there is a graph to check.

torch calls `__setstate__`, and evaluates the defaults of arguments and the constants of classes.
"""

import ast
import re
import warnings
from collections.abc import Iterator

_RESTORES_STATE = re.compile(rb"__setstate__|torch\.classes")
# torch writes none of these, and might read them otherwise than Python does.
_UNUSUAL_CHARACTER = re.compile(rb"[^\n -~]")
_SPELL_CONSTANTS = ("annotate", "float", "torch.device")


def runs_on_loading(source: bytes) -> bool:
    """True also if that cannot be ruled out."""
    if _RESTORES_STATE.search(source) or _UNUSUAL_CHARACTER.search(source):
        return True
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source.decode("ascii"))
        if any(isinstance(node, ast.JoinedStr) for node in ast.walk(tree)):
            return True
        return any(map(_computes, _evaluated(tree)))
    except (SyntaxError, RecursionError, MemoryError):
        return True


def _evaluated(node: ast.AST, in_function: bool = False) -> Iterator[ast.expr]:
    """Every expression in a signature, at any depth, or outside all functions."""
    if isinstance(node, ast.FunctionDef):
        yield from _evaluated(node.args)
        for statement in node.body:
            yield from _evaluated(statement, in_function=True)
    elif not isinstance(node, ast.expr):
        for part in ast.iter_child_nodes(node):
            yield from _evaluated(part, in_function and not isinstance(node, ast.ClassDef))
    elif not in_function:
        yield node


def _computes(value: ast.expr) -> bool:
    if re.fullmatch(r"CONSTANTS\.c\d+", ast.unparse(value)):
        return False
    # A stored constant may be an object, whose methods an operator would call.
    return any(
        (isinstance(node, ast.Call) and ast.unparse(node.func) not in _SPELL_CONSTANTS)
        or (isinstance(node, ast.Name) and node.id == "CONSTANTS")
        for node in ast.walk(value)
    )
