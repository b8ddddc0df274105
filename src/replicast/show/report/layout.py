"""The templates and styles that the report, the notebook and the page share."""

from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from replicast.version import VERSION

_FOLDER = Path(__file__).with_name("templates")
STYLES = _FOLDER / "result.css"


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
    shared = {"version": VERSION, "styles": Markup(STYLES.read_text("utf-8"))}
    return environment(_FOLDER).get_template("parts.html", globals=shared).module
