from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Booleans = NDArray[np.bool_]


class Record(BaseModel):
    """An immutable value that is checked on entry and can be written as JSON."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)
