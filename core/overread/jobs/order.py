from typing import ClassVar, Generic, TypeVar

Item = TypeVar("Item")


class Order(Generic[Item]):
    """A picklable request for a worker, which answers with a stream of items.

    The task is named, not imported, so that the sender never loads what it needs.
    """

    task: ClassVar[str]
    """"module:function": a generator that takes the order and yields items and Progress."""
    own_process: ClassVar[bool] = False
    """Use a fresh worker and end it afterwards, to give its memory back."""
    pool: ClassVar[str] = "jobs"
    """Workers are reused within a pool, so what one has loaded is found there again."""
    uses_network: ClassVar[bool] = False
