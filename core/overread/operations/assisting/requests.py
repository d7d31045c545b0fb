from typing import Annotated

from pydantic import Field

from overread.domain.conversation import Focus
from overread.operations.fields import Argument
from overread.operations.operation import Request
from overread.operations.planning import SingleAgent

ASK = "ask"
WINDOW = "window"
"""The conversation that the dock holds."""
Conversation = Annotated[
    str,
    Argument("NAME"),
    Field(min_length=1, max_length=100, description="which conversation (default: main)"),
]


class Ask(Request):
    text: Annotated[str, Argument("TEXT", positional=True)] = Field(max_length=4000)
    dry_run: bool = Field(False, description="say what would be run first, and run nothing")
    conversation: Conversation = "main"
    new: bool = Field(False, description="forget what was spoken of, answered or left waiting")
    single_agent: SingleAgent = False
    focus: Annotated[Focus | None, Argument(hidden=True)] = Field(
        None, description="what the user has opened since the last turn"
    )
    answers: Annotated[str | None, Argument("ID")] = Field(
        None, description="refuse the reply unless this approval or question is the one waiting"
    )
