"""An argument parser with a command for each operation and a flag for each request field."""

import argparse
from typing import Any, Literal, NoReturn, get_args, get_origin

from pydantic.fields import FieldInfo

from overread.domain.errors import InputError
from overread.domain.version import __version__
from overread.domain.wording import DISCLAIMER
from overread.operations.fields import Argument
from overread.operations.registry import COMMANDS

CHAT = "chat"


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        # A script that relied on an abbreviation would break when a flag is added.
        super().__init__(**options, allow_abbrev=False, argument_default=argparse.SUPPRESS)

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[0].upper()}{message[1:]}. See `{self.prog} --help`.")


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="overread",
        description="Audit imaging AI, offline. Without a command, the window opens.",
        epilog=DISCLAIMER,
    )
    parser.add_argument("--version", action="version", version=f"overread {__version__}")
    _add_common(parser)
    top = parser.add_subparsers(metavar="COMMAND")
    groups: dict[str, Any] = {}
    for name, operation in COMMANDS.items():
        group, _, verb = name.rpartition(" ")
        if group and group not in groups:
            verbs = [each.split()[1] for each in COMMANDS if each.startswith(f"{group} ")]
            family = top.add_parser(group, help=", ".join(verbs))
            _add_common(family)
            groups[group] = family.add_subparsers(metavar="|".join(verbs), required=True)
        command = groups.get(group, top).add_parser(
            verb, help=operation.description, description=operation.description
        )
        command.set_defaults(command=name)
        for field_name, field in operation.request_type.model_fields.items():
            _add_field(command, field_name, field)
        _add_common(command)
    _add_chat(top)
    return parser


def _add_chat(commands: Any) -> None:
    """It is `ask`, again and again."""
    about = "Talk with the assistant."
    chat = commands.add_parser(CHAT, help=about, description=about)
    chat.set_defaults(command=CHAT)
    for name in ("conversation", "new", "single_agent"):
        _add_field(chat, name, COMMANDS["ask"].request_type.model_fields[name])
    _add_common(chat)


def _add_common(parser: argparse.ArgumentParser) -> None:
    common = parser.add_argument_group("for every command")
    common.add_argument("--workspace", metavar="DIR", help="or set OVERREAD_WORKSPACE")
    common.add_argument("--json", action="store_true", help="print one JSON object")
    common.add_argument("--yes", action="store_true", help="give approval where it is needed")
    common.add_argument(
        "--assistant",
        metavar="FILE.gguf",
        help="use this language model, or 'none'; or set OVERREAD_ASSISTANT",
    )


def _add_field(parser: argparse.ArgumentParser, name: str, field: FieldInfo) -> None:
    argument = next((each for each in field.metadata if isinstance(each, Argument)), Argument())
    if argument.hidden:
        return
    options: dict[str, Any] = {"help": field.description}
    if field.annotation is bool:
        options["action"] = "store_true"
    else:
        options |= {"metavar": argument.metavar, "choices": _choices(field.annotation)}
        if get_origin(field.annotation) is tuple:
            options["action"] = "append"
    if argument.positional:
        parser.add_argument(name, nargs=None if field.is_required() else "?", **options)
    else:
        parser.add_argument(f"--{name.replace('_', '-')}", required=field.is_required(), **options)


def _choices(annotation: object) -> tuple[str, ...] | None:
    options = (annotation, *get_args(annotation))
    return next((get_args(each) for each in options if get_origin(each) is Literal), None)
