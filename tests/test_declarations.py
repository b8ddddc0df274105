"""A verb's signature and docstring are all that the shell, the page and the reference know."""

import ast
import dataclasses
import doctest
import inspect
import pickle
import re
import runpy
from pathlib import Path

import numpy as np
import pytest

import replicast
from replicast.cli import COMMANDS
from replicast.core.options import CommonWithEstimates, Options
from replicast.verbs.declaration import entries, options_of, sections

ROOT = Path(__file__).parents[1]
VERBS = [name for name in replicast.__all__ if name[0].islower()]
CLASSES = [name for name in replicast.__all__ if name[0].isupper()]


@pytest.mark.parametrize("name", VERBS)
def test_a_verb_documents_each_option_and_its_example_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    verb = getattr(replicast, name)
    assert [option.name for option in options_of(verb) if not option.help] == []
    assert entries(verb, "Parameters").keys() <= {option.name for option in options_of(verb)}
    assert sections(verb)["Returns"]
    example = doctest.DocTestParser().get_doctest(
        verb.__doc__, {"replicast": replicast}, name, None, None
    )
    assert example.examples
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    assert doctest.DocTestRunner(optionflags=flags).run(example).failed == 0


@pytest.mark.parametrize("command", COMMANDS)
def test_the_command_offers_what_the_verb_declares(cli, command):
    offered = set(re.findall(r"--[a-z-]+", cli(command, "--help").out))
    declared = options_of(getattr(replicast, command.replace("-", "_")))
    flags = {"--" + o.name.replace("_", "-") for o in declared if o.typed_as and not o.is_input}
    assert flags <= offered


def test_every_result_is_exported():
    for name in VERBS:
        getattr(replicast, name)
    kinds, waiting = set(), [replicast.Result]
    while waiting:
        waiting += (found := waiting.pop().__subclasses__())
        kinds |= {kind.__name__ for kind in found if not inspect.isabstract(kind)}
    assert kinds <= set(CLASSES)


@pytest.mark.parametrize("name", CLASSES)
def test_a_class_has_the_attributes_that_it_documents(name):
    kind = getattr(replicast, name)
    if not issubclass(kind, Exception):
        fields = getattr(kind, "__dataclass_fields__", {})
        documented = entries(kind, "Attributes")
        assert documented
        # A meta-analysis passes on the attributes of its one pool.
        kind = replicast.meta("simulated-labs") if name == "MetaResult" else kind
        assert [each for each in documented if not (each in fields or hasattr(kind, each))] == []


def test_each_shared_option_has_a_default():
    assert CommonWithEstimates.__annotations__.keys() == {
        f.name for f in dataclasses.fields(Options)
    }


def test_no_message_spells_an_option_for_the_shell():
    found = []
    for path in (ROOT / "src").rglob("*.py"):
        nodes = list(ast.walk(ast.parse(path.read_text("utf-8"))))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        texts = (node for node in nodes if isinstance(node, ast.JoinedStr | ast.Constant))
        commands = {
            p for text in texts if "replicast " in ast.unparse(text) for p in ast.walk(text)
        }
        found += [
            (path.name, node.value)
            for node in set(nodes) - docstrings - commands
            if isinstance(node, ast.Constant) and path.name not in ("cli.py", "spelling.py")
            if re.search(r"(^|[ (])--[a-z]", str(node.value))
        ]
    assert found == []


def test_an_error_names_its_option_as_each_user_writes_it(cli):
    with pytest.raises(replicast.InputError, match=r"^level= is 2") as raised:
        replicast.forecast(p=0.03, level=2)
    assert pickle.loads(pickle.dumps(raised.value)).option == "level"
    assert cli("forecast", "--p", 0.03, "--level", 2).err.startswith("replicast: --level is 2")


def test_a_choice_is_checked_from_its_annotation():
    with pytest.raises(replicast.InputError, match=r"decimal= is ';'\. Choose '\.' or ','"):
        replicast.meta("simulated-labs", decimal=";")


def test_a_choice_matches_whatever_its_case(cli):
    assert (
        cli("design", 0.3, "--n", 80, "--scale", "D", "--json")
        .json["run"]["command"]
        .endswith(" d")
    )


def test_an_estimate_acts_as_its_value():
    replicates = replicast.forecast(p=0.03, n=80).replicates
    assert float(replicates) == float(replicates[0]) == replicates[0].value
    assert f"{replicates[0]:.0%}" == f"{replicates.value[0]:.0%}"
    assert np.asarray(replicates).tolist() == [replicates[0].value]


def test_the_reference_is_current():
    script = runpy.run_path(str(ROOT / "scripts" / "api_reference.py"))
    assert script["DESTINATION"].read_text("utf-8") == script["reference"](), "run `make reference`"
