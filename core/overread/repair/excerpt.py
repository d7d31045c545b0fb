"""Completes a script with the parts of `overread.shifts` that it uses, word for word.

The source is read and never imported, so this needs no torch. A frozen build must therefore hold
that package's .py files as data.
"""

import ast
import builtins
import symtable
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import zip_longest

from overread.domain.errors import InternalError

_STAND_INS, _REPLACED = "standalone.py", "chance.py"


@dataclass(frozen=True)
class _Definition:
    names: tuple[str, ...]
    text: str
    is_constant: bool
    module: "_Module"


class _Module:
    def __init__(self, source: str) -> None:
        self.imports: dict[str, tuple[str, str]] = {}
        """By the name that each binds: where it is from (empty for a plain import), and what."""
        self.definitions: list[_Definition] = []
        lines = source.split("\n")
        body = ast.parse(source).body
        for node, following in zip_longest(body, body[1:]):
            if isinstance(node, ast.Import | ast.ImportFrom):
                origin = getattr(node, "module", "")
                if not origin.startswith("overread"):
                    for at in node.names:
                        self.imports[at.asname or at.name] = (origin, ast.unparse(at))
            elif names := _bound(node):
                is_constant = not isinstance(node, ast.FunctionDef | ast.ClassDef)
                last = following if is_constant and isinstance(following, ast.Expr) else node
                text = "\n".join(lines[_first_line(node, lines) : last.end_lineno])
                self.definitions.append(_Definition(names, text, is_constant, self))


def completed(script: str) -> str:
    """Imports, then the definitions that `script` needs, then its own."""
    own = _Module(script)
    library = _library()
    imports, needed, waiting = set(), set(), list(own.definitions)
    while waiting:
        definition = waiting.pop()
        if definition in needed:
            continue
        needed.add(definition)
        module = definition.module
        for name in _globals(symtable.symtable(definition.text, "excerpt", "exec")):
            if name in module.imports:
                imports.add(module.imports[name])
            elif not hasattr(builtins, name):
                waiting.append(_defining(name, module.definitions) or _only(name, library))
    chosen = [at for at in (*library, *own.definitions) if at in needed]
    names = [name for at in chosen for name in at.names]
    if repeated := {name for name in names if names.count(name) > 1}:
        raise InternalError(f"Two of the shifts' files both define {min(repeated)}.")
    text = _import_block(imports)
    for before, definition in zip([None, *chosen], chosen, strict=False):
        together = before and before.is_constant and definition.is_constant
        gap = ("\n\n" if definition.module is own else "\n") if together else "\n\n\n"
        text += gap + definition.text
    return text + "\n"


@cache
def _library() -> tuple[_Definition, ...]:
    """The stand-ins come first, since the shifts' annotations name one of them."""
    sources = {
        file.name: file.read_text(encoding="utf-8")
        for file in files("overread.shifts").iterdir()
        if file.name.endswith(".py") and file.name != _REPLACED
    }
    if _STAND_INS not in sources:
        raise InternalError("This copy of Overread lacks the shifts' source. Install it again.")
    order = sorted(sources, key=lambda name: (name != _STAND_INS, name))
    return tuple(at for name in order for at in _Module(sources[name]).definitions)


def _defining(name: str, definitions: Iterable[_Definition]) -> _Definition | None:
    return next((at for at in definitions if name in at.names), None)


def _only(name: str, library: Iterable[_Definition]) -> _Definition:
    found = [at for at in library if name in at.names]
    if len(found) != 1:
        raise InternalError(f"The shifts' files define {name} {len(found)} times, and not once.")
    return found[0]


def _bound(node: ast.stmt) -> tuple[str, ...]:
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return (node.name,)
    if isinstance(node, ast.Assign | ast.AnnAssign):
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        return tuple(at.id for each in targets for at in ast.walk(each) if isinstance(at, ast.Name))
    return ()


def _first_line(node: ast.stmt, lines: list[str]) -> int:
    """From 0, with its decorators and the comment above it."""
    first = min(at.lineno for at in (node, *getattr(node, "decorator_list", ()))) - 1
    while first and lines[first - 1].startswith("#"):
        first -= 1
    return first


def _globals(scope: symtable.SymbolTable) -> Iterator[str]:
    for symbol in scope.get_symbols():
        name = symbol.get_name()
        # The compiler makes up names of its own, such as those that hold annotations.
        if symbol.is_global() and symbol.is_referenced() and name[0] != "." and name[:2] != "__":
            yield name
    for inner in scope.get_children():
        yield from _globals(inner)


def _import_block(imports: set[tuple[str, str]]) -> str:
    """In the order that isort wants."""
    lines: dict[tuple[bool, str, str], list[str]] = defaultdict(list)
    for origin, what in sorted(imports):
        standard = (origin or what).partition(".")[0] in sys.stdlib_module_names
        alone = what if not origin or " as " in what else ""
        lines[standard, origin, alone].append(what)
    blocks = (
        "\n".join(
            f"{f'from {origin} ' if origin else ''}import {', '.join(names)}"
            for (standard, origin, _), names in lines.items()
            if standard == wanted
        )
        for wanted in (True, False)
    )
    return "\n\n".join(filter(None, blocks))
