"""Canvases as the frames of a GIF."""

import io
from collections.abc import Iterable

from PIL import Image

from replicast.render.figures.canvas import Canvas
from replicast.render.figures.drawing import pixels

_DPI = 120
_FRAME_MS, _LAST_FRAME_MS = 600, 4000
"""Under two frames a second, so that nothing flashes and each frame's numbers can be read."""


def as_gif(canvases: Iterable[Canvas]) -> bytes:
    pictures, alt = [], ""
    for canvas in canvases:
        pictures.append(pixels(canvas.finish(), _DPI))
        alt = canvas.alt
    # With one palette, what stays the same between frames is stored once.
    palette = pictures[-1].quantize(128, Image.Quantize.MAXCOVERAGE)
    first, *rest = (_indexed(picture, palette) for picture in pictures)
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


def _indexed(picture: Image.Image, palette: Image.Image) -> Image.Image:
    indexed = picture.quantize(palette=palette, dither=Image.Dither.NONE)
    # Pillow matches colours only roughly, which would turn the paper grey.
    colours, paper = indexed.getpalette() or [], indexed.crop((0, 0, 1, 1)).tobytes()[0]
    colours[3 * paper : 3 * paper + 3] = [255] * 3
    indexed.putpalette(colours)
    return indexed
