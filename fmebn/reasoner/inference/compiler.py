"""Runs the kernels as plain Python while that is quicker than loading numba, and compiled from then on.

Loading compiled kernels takes about half a second, and compiling them, once for each installation, some
seconds more. A small job takes milliseconds without them.
"""

import atexit
import gc
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from types import FunctionType
from typing import Any, TypeVar, cast

import numpy as np

from fmebn.collector import paused
from fmebn.progress import report

F = TypeVar("F", bound=Callable[..., Any])

PATIENCE = 400_000
"""Interpreted work, in table cells (about a microsecond each), that costs as much as loading numba."""

_kernels: dict[FunctionType, dict[str, Any]] = {}
_compiled: dict[Callable[..., Any], Any] = {}
_lock = threading.Lock()
_spent = 0.0
_queries_left = 3


def kernel(function: F) -> F:
    """Mark a function as written in the subset of Python that numba compiles."""
    _kernels[cast(FunctionType, function)] = {}
    return function


def inner_kernel(function: F) -> F:
    """Mark a kernel that neither makes nor returns an array, and meets no NaN.

    It is compiled without reference counting, and takes sums and extremes in any order, so that they vectorise.
    """
    _kernels[cast(FunctionType, function)] = {"_nrt": False, "fastmath": {"reassoc", "nnan", "nsz"}}
    return function


def best(function: F, work: float) -> F:
    """Return the kernel itself or its compiled twin, whichever is cheaper for this much more work."""
    global _spent
    if function not in _compiled:
        _spent += work
        if _spent < PATIENCE:
            return function
        _build_twins()
    return cast(F, _compiled[function])


def expect_more_work() -> None:
    """Use compiled kernels from now on."""
    global _spent
    _spent = PATIENCE


def note_query() -> None:
    """Use compiled kernels from a program's third query on, if that means loading them and not compiling them."""
    global _queries_left
    _queries_left -= 1
    if _queries_left == 0 and is_cached():
        expect_more_work()


def is_cached() -> bool:
    return any(Path(__file__).parent.glob("__pycache__/*.nbi"))


def expect_one_job() -> None:
    """Judge by the work alone, however many queries it takes."""
    global _queries_left
    _queries_left = 0


def warm_up() -> None:
    """Load or compile the kernels now, so that no later query waits for them."""
    from fmebn.reasoner.inference.layout import Layout
    from fmebn.reasoner.inference.propagation import Evidence, propagate

    expect_more_work()
    propagate(Layout([()], [np.full(2, 0.5)]), Evidence({}, {}), (0,))


@paused()
def _build_twins() -> None:
    """Give each new kernel a compiled twin, in a copy of its module in which kernels call each other's twins."""
    import numba

    with _lock:
        fresh = {function: options for function, options in _kernels.items() if function not in _compiled}
        scopes = {function.__module__: dict(vars(sys.modules[function.__module__])) for function in fresh}
        twins = dict(_compiled)
        for function, options in fresh.items():
            copy = FunctionType(function.__code__, scopes[function.__module__], function.__name__)
            twins[function] = numba.njit(copy, cache=True, nogil=True, error_model="numpy", **options)
        for scope in scopes.values():
            scope.update({k: twins[v] for k, v in scope.items() if isinstance(v, FunctionType) and v in twins})
            scope["unsigned"] = np.uint64
        if not any(Path(twins[function].stats.cache_path).glob("*.nbi")):
            report("Compiling the engine; this happens once, and takes some seconds")
        if not _compiled:
            atexit.register(gc.freeze)  # Sweeping numba's objects at the exit would take a third of a second.
        _compiled.update(twins)
