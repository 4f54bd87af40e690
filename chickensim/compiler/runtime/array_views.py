"""NumPy's functions that give a view of an array. Python cannot be asked for these, since its reply is a copy."""

from typing import Any

import numpy as np

from chickensim.compiler.runtime import shapes
from chickensim.compiler.runtime.primitives import Static
from chickensim.compiler.runtime.registry import implements


@implements(np.flip)
def flipped(m: Any, axis: Static = None) -> Any:
    array: Any = np.asarray(m)
    backwards = slice(None, None, -1)
    if axis is not None:
        return array[shapes.index_along(axis, array.ndim, backwards)]
    index: Any = ()
    for _ in array.shape:
        index = (*index, backwards)
    return array[index]


@implements(np.expand_dims)
def with_new_axis(a: Any, axis: Static) -> Any:
    array: Any = np.asarray(a)
    return array[shapes.index_along(axis, array.ndim + 1, None)]


@implements(np.ravel)
def raveled(a: Any) -> Any:
    return np.asarray(a).ravel()


@implements(np.transpose)
def transposed(a: Any, axes: Static = None) -> Any:
    return np.asarray(a).T if axes is None else np.asarray(a).transpose(axes)


@implements(np.reshape)
def reshaped(a: Any, shape: Any, /) -> Any:
    return np.asarray(a).reshape(shape)
