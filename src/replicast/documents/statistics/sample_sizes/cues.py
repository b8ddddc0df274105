"""Kinds of words that tell what a number beside them counts."""

from functools import cache

import numpy as np

from replicast.documents.statistics.counts import FEWEST, WORTH
from replicast.documents.statistics.sample_sizes.words import Keys, Vocabulary, keys_of
from replicast.numerics.arrays import Bools, Ints

BORDER = "\x01"
"""Stands between passages, which are read as one text."""

_CUES = {
    "number": " ".join([*WORTH, "hundred"]),
    "small number": " ".join(list(WORTH)[: FEWEST - 1]),
    "multiple": "hundred thousand million",
    "before another thing": """per at vs least aged age week day month year grade stage phase type
        study experiment table figure fig""",
    "another thing": """% or year years month months week weeks day days hour hours h min minutes s
        ms seconds mg microg g kg ml mm cm km mmol times point points percent trials studies groups
        conditions arms items questions blocks sessions doses cycles events deaths""",
    "plural": "men women children people mice staff personnel offspring youth faculty",
    "end of phrase": f"""of in to for with on at by from was were had has is as who the versus plus
        . ; : {BORDER}""",
    "each": "per each /",
    "pool": "screened invited approached contacted",
    "sample": "randomized randomised randomly enrolled recruited included tested participated",
    "removal": "excluded excluding removed removing",
    "loss": "excluded removed dropped withdrew lost died declined refused",
    "were": "were",
    "rate": "per",
    "citation": "al",
    "trial run": "pretest pretested pilot",
    "carers": "surgeons physicians doctors clinicians practitioners therapists teachers",
    "cared for": "patients women men children pupils",
}


def cues_of(keys: Keys) -> Ints:
    """For each word, a number that `are` takes. One that is no cue has that of its last letter."""
    return _vocabulary().numbers_of(keys)


def are(kind: str, cues: Ints) -> Bools:
    return _table(kind).take(cues)


@cache
def _vocabulary() -> Vocabulary:
    return Vocabulary(np.unique(keys_of(" ".join(_CUES.values()))))


@cache
def _table(kind: str) -> Bools:
    return np.isin(np.arange(len(_vocabulary())), cues_of(keys_of(_CUES[kind])))
