"""How kernels are compiled, and the form in which they read a table."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core import caching, cgutils
from numba.core.runtime import rtsys
from numba.extending import intrinsic

from .arrays import FloatArray

F = TypeVar("F", bound=Callable[..., Any])

#: Kernels allocate nothing, so they can do without Numba's runtime, whose reference counts slow both them and their
#: compilation. Division by zero is not checked, and no wrapper is compiled that nothing would call.
OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
NOT_FROM_PYTHON: dict[str, Any] = {"no_cpython_wrapper": True}
#: An integer of the width and sign that a kernel finds best. An unsigned index spares the check for a negative one.
Index = Any
#: Up to so many cells, NumPy works on a table as fast as some kernels do, which then need not be compiled.
TINY_TABLE = 3000


class _OptionalCache(caching.FunctionCache):
    """Numba's cache stops a call when one of its files is damaged or cannot be written. This one compiles instead."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba's own method first imports all that it knows how to compile, which takes a quarter of a second. Finished
        # machine code needs only the runtime's symbols.
        rtsys.initialize(context)
        try:
            return self._load_overload(signature, context)
        except Exception:  # unpickling a damaged file can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, *arguments: Any) -> None:
        with suppress(Exception):
            super().save_overload(*arguments)


def kernel(function: F) -> F:
    """Compile `function` on its first call, and keep the machine code on disk if there is a place for it."""
    compiled = numba.njit(nogil=True, **OPTIONS)(function)
    with suppress(RuntimeError):  # raised if neither the package's folder nor the user's cache can be written
        compiled._cache = _OptionalCache(function)
    return cast(F, compiled)


def inlined(function: F) -> F:
    """Mark a helper that only kernels call."""
    return cast(F, numba.njit(forceinline=True, **OPTIONS, **NOT_FROM_PYTHON)(function))


def _prefetch(typing_context: Any, array: Any, row: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, arguments[0])
        offset = builder.mul(arguments[1], builder.extract_value(data.strides, 0))
        address = cgutils.pointer_add(builder, data.data, offset, cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
        read, keep_close, is_data = map(cgutils.int32_t, (0, 3, 1))
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, read, keep_close, is_data])
        return context.get_dummy_value()

    return numba.void(array, numba.intp), generate


#: In a kernel, `prefetch(array, row)` asks the processor to start loading that row, without waiting for it.
prefetch: Callable[[np.ndarray, Index], None] = cast(Any, intrinsic(_prefetch))


class Cells(NamedTuple):
    """A matrix as one flat array, so that a kernel is compiled once for row-major and column-major input alike."""

    flat: FloatArray
    row_step: int
    column_step: int

    @classmethod
    def of(cls, values: FloatArray) -> "Cells":
        n_rows, n_columns = values.shape
        by_column = values.flags.f_contiguous
        flat = np.ravel(values, order="F" if by_column else "C").view()
        flat.flags.writeable = False
        return cls(flat, 1, n_rows) if by_column else cls(flat, n_columns, 1)
