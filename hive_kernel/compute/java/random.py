"""The generator that the documentation of java.util.Random specifies, many steps at a time."""

from __future__ import annotations

from functools import cache

import numpy as np
import numpy.typing as npt

States = npt.NDArray[np.uint64]

_MULTIPLIER, _INCREMENT, _STATE_MASK = 0x5DEECE66D, 0xB, 2**48 - 1
_BLOCK = 2**14


@cache
def _jumps() -> tuple[States, States]:
    """After k + 1 steps a state has become `multipliers[k] * state + increments[k]`."""
    multipliers = np.multiply.accumulate(np.full(_BLOCK, _MULTIPLIER, np.uint64))
    return multipliers, (np.cumsum(multipliers) - multipliers + 1) * _INCREMENT


class JavaRandom:
    def __init__(self, seed: int) -> None:
        self._state = (seed ^ _MULTIPLIER) & _STATE_MASK

    def integers(self, count: int) -> npt.NDArray[np.int32]:
        """`nextInt()`, `count` times."""
        return (self._states(count) >> 16).astype(np.int32)

    def fractions(self, count: int) -> npt.NDArray[np.float64]:
        """`nextDouble()`, `count` times."""
        states = self._states(2 * count)
        return (states[::2] >> 22 << 27 | states[1::2] >> 21) * 2.0**-53

    def _states(self, count: int) -> npt.NDArray[np.int64]:
        multipliers, increments = _jumps()
        states = np.empty(count, np.uint64)
        for start in range(0, count, _BLOCK):
            steps = min(_BLOCK, count - start)
            states[start : start + steps] = (multipliers[:steps] * self._state + increments[:steps]) & _STATE_MASK
            self._state = int(states[start + steps - 1])
        return states.view(np.int64)
