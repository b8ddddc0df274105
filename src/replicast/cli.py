"""The command line. It registers the verbs as they declare themselves, calls one and shows it."""

import errno
import glob
import inspect
import io
import os
import re
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import TYPE_CHECKING, Annotated, Any, NoReturn

from cyclopts import App, CycloptsError, Group, Parameter

import replicast
from replicast.errors import InputError, ReplicastError
from replicast.spelling import in_shell, spelling

if TYPE_CHECKING:
    from replicast.core.options import Progress
    from replicast.verbs.declaration import Declared

_ABOUT = """Would this finding replicate?

Try `replicast forecast --p 0.03 --n 80 --field social`, or `replicast COMMAND --help`.
"""
COMMANDS = [n.replace("_", "-") for n in replicast.__all__ if n[0].islower() and n != "plot"]
_INPUT = Group("Input", sort_key=0)
_OWN = Group("Options", sort_key=1)
_COMMON = Group("Options of every analysis", sort_key=9)


def main(arguments: Sequence[str] | None = None) -> None:
    # Analyses use one BLAS thread, and starting the others would only cost time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    _prepare_streams()
    arguments = _with_values_joined(sys.argv[1:] if arguments is None else arguments)
    try:
        with spelling(in_shell), _exiting_on_signals():
            _app(arguments)(arguments, exit_on_error=False, print_error=False)
        sys.stdout.flush()
    except (ReplicastError, CycloptsError) as error:
        _stop(str(error), 2 if isinstance(error, InputError | CycloptsError) else 1)
    except KeyboardInterrupt:
        sys.exit(130)
    except MemoryError:
        _stop("There is not enough memory. Split the input, or save a table as Parquet.", 1)
    except OSError as error:
        _discard(sys.stdout)
        # A reader such as `head` that has seen enough is no failure. Windows calls that EINVAL.
        on_windows = sys.platform == "win32" and error.errno == errno.EINVAL and not error.filename
        if not (isinstance(error, BrokenPipeError) or on_windows):
            _stop(f"The system refused to go on ({error}). Is the disk full?", 1)


def _with_values_joined(arguments: Sequence[str]) -> list[str]:
    """`--original -0.6,0.2` would pass for two options."""
    words: list[str] = []
    for word in arguments:
        if words and re.fullmatch(r"--[a-z-]+ -[\d.]+,.*", f"{words[-1]} {word}"):
            words[-1] += f"={word}"
        else:
            words.append(word)
    return words


def _app(arguments: Sequence[str]) -> App:
    app = App("replicast", _ABOUT, version=replicast.__version__, result_action="return_none")
    # Only the command that runs is imported.
    chosen = [name for name in COMMANDS if name in arguments[:1]]
    for name in chosen or (() if "--version" in arguments else COMMANDS):
        app.command(_command(getattr(replicast, name.replace("-", "_"))), name=name)
    return app


def _command(verb: Callable[..., Any]) -> Callable[..., None]:
    """The verb with the types that a shell can give."""
    from replicast.verbs.declaration import Declared, options_of, sections

    declared = {option.name: option for option in options_of(verb)}
    options = {name: option for name, option in declared.items() if option.typed_as}
    if "json" not in options and inspect.signature(verb).return_annotation is not None:
        kind = inspect.Parameter.KEYWORD_ONLY
        json = inspect.Parameter("json", kind, default=False, annotation=bool)
        options["json"] = Declared(json, "Print the result as JSON.")
    has_input = any(option.is_source for option in options.values())
    signature = inspect.Signature([_in_shell(option, has_input) for option in options.values()])

    def run(*args: Any, **kwargs: Any) -> None:
        inputs: list[object] = []
        keywords: dict[str, Any] = {}
        for name, value in signature.bind(*args, **kwargs).arguments.items():
            option = options[name]
            if option.parameter.kind is inspect.Parameter.VAR_POSITIONAL:
                inputs += [match for word in value for match in _expanded(word)]
            elif option.is_input:
                if len(found := _expanded(value) if option.is_source else [value]) > 1:
                    raise InputError(f"{value} stands for {len(found):,} files. Name one.")
                inputs += found
            else:
                is_single = option.takes_one and isinstance(value, tuple) and len(value) == 1
                keywords[name] = value[0] if is_single else value
        as_json = keywords.pop("json", False)
        with _progress_bar() as progress:
            keywords |= {"progress": progress} if "progress" in declared else {}
            result = verb(*inputs, **keywords)
        if result is not None:
            _show(result, as_json)

    run.__doc__, run.__signature__ = sections(verb)[""], signature  # type: ignore[attr-defined]
    run.__annotations__ = {name: p.annotation for name, p in signature.parameters.items()}
    return run


def _in_shell(option: "Declared", has_input: bool) -> inspect.Parameter:
    parameter, item = option.parameter, option.typed_as
    default, is_variadic = parameter.default, parameter.kind is parameter.VAR_POSITIONAL
    if option.takes_many and not is_variadic:
        item = tuple[item, ...]  # type: ignore[valid-type]
    # `--se .1 .2` is two values, unless the second could be the command's input.
    is_list = option.typed_as is float and not (has_input and option.takes_one)
    settings = Parameter(
        help=option.help + _usage(option),
        group=_COMMON if option.is_common else _INPUT if option.is_input else _OWN,
        negative=None if item is bool and default is not False else (),
        consume_multiple=option.takes_many and is_list,
        show_default=(bool(default) and not isinstance(default, tuple)) or type(default) is int,
    )
    return parameter.replace(
        annotation=Annotated[item | None if default is None else item, settings],
        kind=parameter.POSITIONAL_ONLY if option.is_input and not is_variadic else parameter.kind,
    )


def _usage(option: "Declared") -> str:
    is_listed = all(choice in option.help for choice in option.choices)
    choices = "" if is_listed else f" One of {', '.join(option.choices)}."
    return choices + " Repeatable." * (option.takes_many and not option.takes_one)


def _expanded(word: str) -> list[str]:
    """The files that a pattern stands for. Windows's shells leave that to each program."""
    with suppress(OSError, ValueError):
        if not os.path.lexists(word):
            return sorted(glob.glob(os.path.expanduser(word), recursive=True)) or [word]  # noqa: PTH111, PTH207
    return [word]


def _show(result: "replicast.Result", as_json: bool) -> None:
    if as_json:
        from replicast.render.export import print_json

        print_json(result.to_dict())
    else:
        from replicast.render.terminal import print_result

        print_result(result._summary(), result.account, result._details)


@contextmanager
def _progress_bar() -> Iterator["Progress"]:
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


@contextmanager
def _exiting_on_signals() -> Iterator[None]:
    """These signals would otherwise end the process before it removes its temporary folders."""
    with ExitStack() as stack:
        for name in ("SIGTERM", "SIGHUP", "SIGBREAK"):
            number = getattr(signal, name, None)
            is_main = threading.current_thread() is threading.main_thread()
            if number and is_main and signal.getsignal(number) == signal.SIG_DFL:
                signal.signal(number, lambda received, _: sys.exit(128 + received))
                stack.callback(signal.signal, number, signal.SIG_DFL)
        yield


def _prepare_streams() -> None:
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        # Python has None for a stream that was closed, or that a windowed program never had.
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: PTH123, SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Redirected output would take the locale's encoding, which on Windows has no τ or ≤.
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")


def _discard(stream: Any) -> None:
    """Python would flush a broken stream again on exit, and fail again."""
    with suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _stop(message: str, status: int) -> NoReturn:
    from replicast.render.terminal import harmless

    try:
        print(
            "replicast:", "\n".join(map(harmless, message.split("\n"))), file=sys.stderr, flush=True
        )
    except OSError:
        _discard(sys.stderr)
    sys.exit(status)
