"""Names for the arrays that components exchange."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Genes: TypeAlias = NDArray[Any]
"""Axis 0 is the individual; the genome owns the other axes and the (numeric) dtype."""

Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]
Mask: TypeAlias = NDArray[np.bool_]

Rows: TypeAlias = slice | list[int] | Indices
"""Some rows of a batch."""
