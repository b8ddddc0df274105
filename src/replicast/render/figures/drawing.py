"""A finished figure, and its bytes in each format."""

import io
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from html import escape
from typing import Any

from matplotlib.figure import Figure
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from replicast.errors import InputError
from replicast.render.figures.style import DPI, FONT, house_style

# An SVG's text is set by its reader, in the first of these that it has. None is wider than FONT.
_READERS_FONTS = ["Helvetica", "Arial", FONT]
_GIF_DPI = 120
_FRAME_MS, _LAST_FRAME_MS = 600, 4000
"""Under two frames a second, so that nothing flashes and each frame's numbers can be read."""


class NotebookFigure(Figure):
    """A figure that shows in a notebook although pyplot knows nothing of it."""

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        return _png(self, {}), {"width": round(self.get_figwidth() * 96)}


@dataclass(frozen=True, eq=False)
class Drawing:
    name: str
    title: str
    """The conclusion."""
    alt: str
    """The conclusion and what the picture shows, for a reader who cannot see it."""
    figure: Figure

    def to_bytes(self, form: str) -> bytes:
        """As `png`, `svg` or `pdf`, carrying the title and alt text but no date."""
        match form:
            case "png":
                return _png(self.figure, {"Title": self.title, "Description": self.alt})
            case "pdf":
                about = {"Title": self.title, "Subject": self.alt, "CreationDate": None}
                about["Creator"] = "replicast"
                return _save(self.figure, format="pdf", dpi=DPI, metadata=about)
            case "svg":
                return self._svg()
        raise InputError(f"A figure cannot be written as {form!r}. Choose png, svg or pdf.")

    def _svg(self) -> bytes:
        with house_style({"font.sans-serif": _READERS_FONTS}), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not")
            file = io.BytesIO()
            nothing = dict.fromkeys(("Date", "Creator", "Format", "Type"))
            self.figure.savefig(file, format="svg", dpi=DPI, metadata=nothing)
        opening, _, rest = file.getvalue().decode().partition("<svg")[2].partition(">")
        words = f"<title>{escape(self.title)}</title><desc>{escape(self.alt)}</desc>"
        return f'<svg role="img"{opening}>{words}{rest}'.encode()


def _pixels(figure: Figure, dpi: int) -> Image.Image:
    raw, width = _save(figure, format="rgba", dpi=dpi), int(figure.get_figwidth() * dpi + 1e-8)
    return Image.frombytes("RGBA", (width, len(raw) // (4 * width)), raw).convert("RGB")


def _png(figure: Figure, about: dict[str, str]) -> bytes:
    """Without matplotlib's alpha channel, which adds a tenth to the size."""
    file, texts = io.BytesIO(), PngInfo()
    for key, words in about.items():
        texts.add_text(key, words)
    _pixels(figure, DPI).save(file, "PNG", pnginfo=texts, dpi=(DPI, DPI))
    return file.getvalue()


def _save(figure: Figure, **options: Any) -> bytes:
    file = io.BytesIO()
    with house_style():
        figure.savefig(file, **options)
    return file.getvalue()


def as_gif(frames: Iterable[Drawing]) -> bytes:
    pictures, alt = [], ""
    for frame in frames:
        pictures.append(_pixels(frame.figure, _GIF_DPI))
        alt = frame.alt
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
