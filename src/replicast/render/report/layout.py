"""The templates and styles that the report, the notebook and the page share."""

import re
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from replicast.version import VERSION

_FOLDER = Path(__file__).with_name("templates")
STYLES = _FOLDER / "result.css"
REPORT_ROWS, PAGE_ROWS, NOTEBOOK_ROWS = 20_000, 200, 30
"""How many rows of a table each face shows."""
_WHOLE = re.compile(r"\b\w{1,2} (?:[=≤≥]|&lt;|&gt;) -?[\d.,]{1,12}\b|--[a-z-]{1,20}")


def render(part: str, subject: object) -> Markup:
    """One macro of parts.html. All text is escaped."""
    return Markup(getattr(_parts(), part)(subject))


def environment(folder: Path) -> Environment:
    return Environment(
        loader=FileSystemLoader(folder),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


@cache
def _parts() -> object:
    templates = environment(_FOLDER)
    templates.filters["unbroken"] = _unbroken
    styles = Markup(STYLES.read_text("utf-8"))
    templates.globals.update(version=VERSION, styles=styles, report_rows=REPORT_ROWS)
    return templates.get_template("parts.html").module


def _unbroken(sentence: str) -> Markup:
    """Keep the likes of `p = .03` and `--field` on one line."""
    return Markup(_WHOLE.sub(r'<span class="rc-whole">\g<0></span>', str(escape(sentence))))
