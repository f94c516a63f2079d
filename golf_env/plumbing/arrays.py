"""Names for the kinds of array that are passed around."""

import numpy as np
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]
Indices = NDArray[np.int64]
Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Masks = NDArray[np.int8]
Flags = NDArray[np.bool_]
