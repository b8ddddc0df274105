"""Sheets as the frames of a GIF."""

import io
from collections.abc import Iterable

from PIL import Image

from replicast.show.figures.sheet import Sheet

_DPI = 120
_FRAME_MS, _LAST_FRAME_MS = 600, 4000
"""Under two frames a second, so that nothing flashes and each frame's numbers can be read."""


def as_gif(sheets: Iterable[Sheet]) -> bytes:
    pictures, alt = [], ""
    for sheet in sheets:
        figure, pixels, alt = sheet.finish(), io.BytesIO(), sheet.alt
        figure.savefig(pixels, format="rgba", dpi=_DPI)
        width = round(figure.get_figwidth() * _DPI)
        size = width, pixels.tell() // (4 * width)
        pictures.append(Image.frombytes("RGBA", size, pixels.getvalue()).convert("RGB"))
    # With one palette, what stays the same between frames is stored once.
    palette = pictures[-1].quantize(128, Image.Quantize.MAXCOVERAGE)
    first, *rest = (p.quantize(palette=palette, dither=Image.Dither.NONE) for p in pictures)
    file = io.BytesIO()
    first.save(
        file,
        "GIF",
        save_all=True,
        append_images=rest,
        duration=[*[_FRAME_MS] * len(rest), _LAST_FRAME_MS],
        loop=0,
        optimize=False,
        comment=alt.encode(),
    )
    return file.getvalue()
