"""The versions of Numba whose internals we may lean on.

On any other, kernels are compiled plainly: the same results, but later and slower.
"""

import os
import warnings

FIRST_UNTRIED = (0, 69)  # pyproject.toml has the oldest that works


def trust_internals(version: str) -> bool:
    if os.environ.get("GOLF_PLAIN_NUMBA", "0") not in ("", "0"):
        return False
    release = version.split(".")[:2]
    if all(map(str.isdigit, release)) and tuple(map(int, release)) < FIRST_UNTRIED:
        return True
    warnings.warn(
        f"golf-env has not been tried with Numba {version}, so its games are compiled afresh in each "
        f"process, and run slower. For full speed: pip install 'numba<{'.'.join(map(str, FIRST_UNTRIED))}'",
        stacklevel=2,
    )
    return False
