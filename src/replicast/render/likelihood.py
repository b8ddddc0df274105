"""A probability on the IPCC's likelihood scale (Mastrandrea et al. 2010), with its number."""

from typing import NamedTuple

from replicast.render.phrases import percent


class Band(NamedTuple):
    word: str
    low: float
    high: float


SCALE = (
    Band("exceptionally unlikely", 0.0, 0.01),
    Band("very unlikely", 0.01, 0.10),
    Band("unlikely", 0.10, 0.33),
    Band("about as likely as not", 0.33, 0.66),
    Band("likely", 0.66, 0.90),
    Band("very likely", 0.90, 0.99),
    Band("virtually certain", 0.99, 1.0),
)


class Likelihood(NamedTuple):
    word: str
    number: str

    def __str__(self) -> str:
        return f"{self.word} ({self.number})"


def band_of(probability: float) -> Band:
    """The band of the number as it is printed. An edge belongs to the band further from 50%."""
    if not 0 <= probability <= 1:
        raise ValueError(f"{probability} is not a probability")
    printed = round(probability * 100) / 100
    bands = [band for band in SCALE if band.low <= printed <= band.high]
    return bands[0] if printed < 0.5 else bands[-1]


def in_words(probability: float) -> Likelihood:
    return Likelihood(band_of(probability).word, never_certain(probability))


def never_certain(probability: float) -> str:
    """A percentage. A model's 0 or 1 is a rounding error, so it reads as `<1%` or `>99%`."""
    return percent(min(max(probability, 0.001), 0.999))
