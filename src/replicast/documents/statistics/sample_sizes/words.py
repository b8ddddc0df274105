"""A text as arrays of words, made without a Python object for any of them."""

from functools import cache
from string import ascii_letters, ascii_lowercase, ascii_uppercase, digits, whitespace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from replicast.numerics.arrays import Ints

Keys = NDArray[np.uint64]

_SPACE, _LETTER, _DIGIT, _MARK = range(4)
_KIND_OF = {
    ord(character): kind
    for kind, characters in enumerate((whitespace, ascii_letters, digits))
    for character in characters
}
_KINDS = bytes(_KIND_OF.get(code, _MARK) for code in range(256))
_FOLDED = bytes.maketrans(
    f"{ascii_uppercase}{digits}[]".encode(), f"{ascii_lowercase}{'0' * 10}()".encode()
)
_STEM = 7
_STEM_MASKS = np.array([256**length - 1 for length in range(_STEM + 1)], dtype=np.uint64)
_LAST = np.uint64(8 * _STEM)
_SLOT_BITS = 18
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)
LAST_LETTERS = 128


class Words(NamedTuple):
    """Runs of letters, numbers and single marks.

    A key is the first seven characters and the last, in lower case and with 0 for every digit.
    """

    starts: Ints
    ends: Ints
    keys: Keys


def words_of(text: str) -> Words:
    codes = f"{text}{' ' * 8}".encode("ascii", "replace")
    folded = codes.translate(_FOLDED)
    letters = np.frombuffer(folded, np.uint8)
    kinds = np.frombuffer(codes.translate(_KINDS), np.uint8).copy()
    is_digit = kinds == _DIGIT
    inner = np.flatnonzero(is_digit[:-2] & is_digit[2:] & (kinds[1:-1] == _MARK)) + 1
    # Abstracts lose the space after a full stop, as in "in 2005.912 patients".
    ends_year = is_digit[inner - 2] & is_digit[inner - 3] & is_digit[inner - 4]
    is_point = (letters[inner] == ord(".")) & ~ends_year
    kinds[inner[is_point | (letters[inner] == ord(","))]] = _DIGIT
    is_edge = np.r_[True, (kinds[1:] != kinds[:-1]) | (kinds[1:] == _MARK)]
    is_word = kinds != _SPACE
    starts, lasts = np.flatnonzero(is_edge & is_word), np.flatnonzero(is_edge[1:] & is_word[:-1])
    eight_bytes: Keys = np.ndarray((len(text),), "<u8", folded, strides=(1,))
    stems = eight_bytes[starts] & _STEM_MASKS.take(lasts - starts + 1, mode="clip")
    return Words(starts, lasts + 1, stems | letters.take(lasts).astype(np.uint64) << _LAST)


@cache
def keys_of(words: str) -> Keys:
    return words_of(words).keys


class Vocabulary:
    """Numbers words from `LAST_LETTERS` on. One that it lacks is known by its last letter.

    Of two words that hash to one slot, it keeps the later.
    """

    def __init__(self, keys: Keys) -> None:
        self._keys = np.r_[np.zeros(LAST_LETTERS, np.uint64), keys]
        self._numbers = np.zeros(2**_SLOT_BITS, np.uint16)
        self._numbers[_slots(keys)] = np.arange(LAST_LETTERS, len(self._keys))

    def __len__(self) -> int:
        return len(self._keys)

    def numbers_of(self, keys: Keys) -> Ints:
        numbers = self._numbers.take(_slots(keys)).astype(np.intp)
        return np.where(self._keys.take(numbers) == keys, numbers, last_letters(keys))


def last_letters(keys: Keys) -> Ints:
    return (keys >> _LAST).view(np.int64)


def _slots(keys: Keys) -> Ints:
    return (keys * _GOLDEN_RATIO >> np.uint64(64 - _SLOT_BITS)).view(np.int64)
