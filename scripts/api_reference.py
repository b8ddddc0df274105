"""Write docs/api.md from the signatures and docstrings of everything that replicast exports."""

import inspect
from collections.abc import Iterator
from pathlib import Path

import replicast
from replicast.verbs.declaration import Declared, entries, options_of, sections

DESTINATION = Path(__file__).parents[1] / "docs" / "api.md"
_OPENING = """# API reference

Generated from the docstrings by `make reference`. Each verb is also a command, on which
`replication_n=` is `--replication-n`."""


def reference() -> str:
    public = {name: getattr(replicast, name) for name in replicast.__all__}
    verbs = {name: item for name, item in public.items() if inspect.isfunction(item)}
    common = {o.name: o for verb in verbs.values() for o in options_of(verb) if o.is_common}
    parts = [_OPENING, " · ".join(f"[{name}](#{name})" for name in verbs)]
    for name, verb in verbs.items():
        parts += _verb(name, verb)
    parts += ["## Options of every analysis", _options(common.values()), "## Results and errors"]
    for name, item in public.items():
        if inspect.isclass(item):
            parts += _class(name, item)
    return "\n\n".join(parts) + "\n"


def _verb(name: str, verb) -> Iterator[str]:
    written = sections(verb)
    yield from (f"## {name}", written[""])
    yield _options(option for option in options_of(verb) if not option.is_common)
    yield "Returns " + " ".join(written["Returns"].split())
    yield f"```pycon\n{written['Examples']}\n```"


def _class(name: str, item: type) -> Iterator[str]:
    yield from (f"### {name}", sections(item)[""])
    if attributes := entries(item, "Attributes"):
        rows = [(f"`{attribute}`", about) for attribute, about in attributes.items()]
        yield _table(("Attribute", "Meaning"), rows)


def _options(options: Iterator[Declared]) -> str:
    rows = []
    for option in options:
        default = option.parameter.default
        shown = "" if default is inspect.Parameter.empty else f"`{default!r}`"
        choices = ", ".join(f"`{choice}`" for choice in sorted(option.choices))
        rows.append((f"`{option.name}`", shown, option.help + (choices and f" One of {choices}.")))
    return _table(("Parameter", "Default", "Meaning"), rows)


def _table(header: tuple[str, ...], rows: list[tuple[str, ...]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(c.replace('|', '&#124;') for c in line)} |" for line in lines)


if __name__ == "__main__":
    DESTINATION.write_text(reference(), "utf-8")
