"""The options of every analysis, and the showing of its result."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Group, Parameter

from replicast.api.options import Progress
from replicast.result import Result
from replicast.show.export import print_json


@Parameter(name="*", group=Group("Options of every analysis", sort_key=9))
@dataclass(frozen=True, kw_only=True)
class Shared:
    json: bool = False
    """Print the result as JSON, and nothing else."""
    output: Path | None = None
    """Write the result's table as .csv, .xlsx or .parquet."""
    report: Path | None = None
    """Write a self-contained .html report."""
    figure: Path | None = None
    """Write the main figure as .png, .svg or .pdf."""
    figure_name: str | None = None
    """Which figure --figure writes. An unknown name is answered with the choices."""
    level: float = 0.95
    """Level of the intervals."""
    seed: int = 0
    """Seed of everything random."""
    column: Annotated[tuple[str, ...], Parameter(show_default=False)] = ()
    """ROLE=NAME: name a column whose header is not recognised. Repeatable."""
    encoding: str | None = None
    """Encoding of a text file that is not UTF-8, UTF-16 or Windows-1252."""
    sheet: str | None = None
    """The sheet to read from a workbook."""
    decimal: str | None = None
    """The decimal mark, for numbers such as 1,234 that can be read both ways."""

    def run(self, verb: Callable[..., Result], *inputs: Any, **keywords: Any) -> None:
        """Call a library function with these options added, and print its result."""
        common = asdict(self)
        del common["json"]
        with progress_bar() as progress:
            result = verb(*inputs, **keywords, **common, progress=progress)
        show(result, as_json=self.json)


DEFAULTS = Shared()


def show(result: Result, *, as_json: bool) -> None:
    if as_json:
        print_json(result)
    else:
        from replicast.show.terminal import print_result

        print_result(result)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on standard error, which appears when work first reports progress to a terminal."""
    with ExitStack() as stack:
        bar = None

        def advance(done: int, total: int | None) -> None:
            nonlocal bar
            if not sys.stderr.isatty():
                return
            if bar is None:
                from rich import console, progress

                screen = console.Console(stderr=True)
                bar = stack.enter_context(progress.Progress(console=screen, transient=True))
                bar.add_task("Working")
            bar.update(bar.task_ids[0], completed=done, total=total)

        yield advance
