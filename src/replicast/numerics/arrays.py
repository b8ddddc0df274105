"""Array types, and the two ways of walking a long array: by group and by block."""

import unicodedata
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]
Labels = NDArray[np.object_]
Column = NDArray[Any]

# 128 kB of doubles: a dozen temporaries of this size stay in the processor's cache.
CACHE_CELLS = 16_384


def group(values: Column) -> tuple[Ints, list[Any]]:
    """Number the distinct values in order of appearance: (a code for each row, the values)."""
    items = values.tolist()
    codes = {value: code for code, value in enumerate(dict.fromkeys(items))}
    return np.fromiter(map(codes.__getitem__, items), np.intp, len(items)), list(codes)


def clusters(labels: Labels) -> Ints:
    """Number the labels from 0. A row without one is a cluster of its own."""
    codes, names = group(labels)
    if "" in names:
        unlabelled = codes == names.index("")
        codes[unlabelled] = len(names) + np.arange(unlabelled.sum())
        return np.unique(codes, return_inverse=True)[1]
    return codes


def loosely(label: str) -> str:
    """What the spellings of one label share: `Social`, `social.` and `ｓｏｃｉａｌ`."""
    return unicodedata.normalize("NFKC", label).casefold().strip().rstrip(".")


def blocks(rows: int, width: int, cells: int = CACHE_CELLS) -> Iterator[slice]:
    """Cut `rows` rows of `width` cells into slices of about `cells` cells."""
    step = max(1, cells // max(width, 1))
    return (slice(start, start + step) for start in range(0, rows, step))
