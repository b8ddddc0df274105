"""The wrapper that gives a verb the shared options."""

import difflib
import functools
import inspect
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any, ParamSpec, TypeVar

from replicast.core.atomic import check_destination
from replicast.core.datasets import DATASETS
from replicast.core.options import Options
from replicast.errors import InputError
from replicast.numerics.threads import one_blas_thread
from replicast.render.export import TABLE_SUFFIXES, print_json, write_table
from replicast.render.phrases import listed
from replicast.render.result import Result
from replicast.verbs.command import command_of
from replicast.verbs.declaration import Declared, options_of
from replicast.verbs.overwriting import DESTINATIONS, has_columns, protect_inputs, refusal

Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer", bound=Result)


def analysis(verb: Callable[Arguments, Answer]) -> Callable[Arguments, Answer]:
    """Check a verb's choices and destinations before it runs; then sign and write its result."""
    declared = {option.name: option for option in options_of(verb)}
    signature = inspect.signature(verb)

    @functools.wraps(verb)
    def run(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Answer:
        for name in kwargs.keys() - declared.keys():
            near = "".join(f" Try {n!r}." for n in difflib.get_close_matches(name, declared, 1))
            raise TypeError(f"{verb.__name__}() has no option {name!r}.{near}")
        inputs: Any = [list(given) if isinstance(given, Iterator) else given for given in args]
        call = signature.bind(*inputs, **kwargs)
        common = call.arguments.get("common", {})
        for group in (call.arguments, common):
            group |= {n: _chosen(declared[n], v) for n, v in group.items() if n in declared}
        given = {
            name: value for name, value in (call.arguments | common).items() if name in declared
        }
        options = Options(**common)
        if common.keys() & {"column", "encoding", "sheet", "decimal"}:
            from replicast.verbs.layout import refuse_idle_layout

            refuse_idle_layout([given[n] for n in given if declared[n].is_source], options.layout)
        _check_destinations(options, can_animate=verb.__name__ == "simulate")
        with one_blas_thread():
            result = _sparing_inputs(lambda: verb(*call.args, **call.kwargs), given)
        if len(args) == 1 and isinstance(args[0], str) and args[0] in DATASETS:
            result = replace(result, account=replace(result.account, source=args[0]))
        result = replace(
            result, seed=options.seed, command=command_of(verb, given), _details=options.details
        )
        _write(result, options)
        return result

    shared = (f"{o.name}\n    {o.help}" for o in declared.values() if o.is_common)
    others = "\n".join(["", "Other Parameters", "----------------", *shared])
    run.__doc__ = f"{inspect.cleandoc(verb.__doc__ or '')}\n{others}"
    return run


def _chosen(option: Declared, given: Any) -> Any:
    """The choice that was meant, whatever its case."""
    if not option.choices or (given is None and option.parameter.default is None):
        return given
    if option.takes_many and isinstance(given, list | tuple) and given:
        return tuple(_chosen(option, each) for each in given)
    if (choice := str(given).lower()) not in option.choices:
        choices = listed([repr(choice) for choice in option.choices], last="or")
        raise InputError(f"is {given!r}. Choose {choices}.", option=option.name)
    return choice


def _check_destinations(options: Options, can_animate: bool) -> None:
    for path, suffixes in (
        (options.output, TABLE_SUFFIXES),
        (options.report, (".html", ".htm")),
        (options.figure, (".png", ".svg", ".pdf", *[".gif"] * can_animate)),
    ):
        if path is not None:
            check_destination(path, suffixes)


def _sparing_inputs(call: Callable[[], Answer], given: Mapping[str, Any]) -> Answer:
    targets = {name: given[name] for name in DESTINATIONS if given.get(name)}
    earlier = protect_inputs([given[name] for name in given if name not in targets], targets)
    try:
        result = call()
    except InputError as error:
        # The table that was left out may be the very one that is missed.
        if "output" in earlier and error.option is None:
            raise refusal("output", targets["output"]) from error
        raise
    if "output" in earlier and not has_columns(targets["output"], next(result._frames())):
        raise refusal("output", targets["output"])
    replaced = (f"{targets[name]} is an earlier result, and was not read." for name in earlier)
    return replace(result, account=result.account.note(*replaced))


def _write(result: Result, options: Options) -> None:
    if options.output is not None:
        write_table(result._frames(), options.output)
    if options.report is not None:
        from replicast.render.report import write_report

        write_report(result, options.report)
    if options.figure is not None:
        from replicast.render.figures import write_figure

        write_figure(result, options.figure, options.figure_name)
    if options.json:
        print_json(result.to_dict())
