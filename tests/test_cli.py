"""What every command shares: help, options, and the safety of files."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import replicast
from replicast.core.atomic import replacing

LABS = "lab,estimate,se\na,0.1,0.1\nb,0.3,0.1\nc,0.2,0.1\n"
PAPER = "<html><body><p>Recall rose, t(40) = 2.50, p = .02.</p></body></html>"


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def process(*arguments, **options):
    program = [sys.executable, "-c", "from replicast.cli import main; main()", *arguments]
    return subprocess.run(program, stderr=subprocess.PIPE, check=False, **options)


def test_a_commands_help_is_its_whole_docstring(cli):
    assert "Example: replicast design" in cli("design", "--help").words
    assert "Example" not in cli("--help").words


@pytest.mark.parametrize(
    ("command", "name", "content", "option"),
    [
        ("meta", "labs.csv", LABS, "--output"),
        ("forecast", "labs.csv", LABS, "--output"),
        ("forecast", "paper.html", PAPER, "--report"),
        ("extract", "paper.html", PAPER, "--report"),
    ],
)
def test_an_input_is_never_overwritten(cli, command, name, content, option):
    Path(name).write_text(content)
    Path(f"link-{name}").symlink_to(name)
    for target in (name, Path(name).resolve(), f"link-{name}"):
        ran = cli(command, name, option, target)
        assert (ran.status, "is an input" in ran.err) == (2, True)
    assert Path(name).read_text() == content


def test_nor_is_one_among_many(tmp_path):
    Path("labs.csv").write_text(LABS)
    with pytest.raises(replicast.InputError, match="is an input"):
        replicast.audit(tmp_path.glob("*.csv"), output="labs.csv")


@pytest.mark.parametrize("command", ["audit", "extract", "forecast"])
@pytest.mark.parametrize(
    ("name", "option"), [("b.csv", "--output"), ("paper.html", "--report"), ("c.pdf", "--figure")]
)
def test_nor_is_one_in_a_folder(cli, command, name, option):
    Path("in/deeper").mkdir(parents=True)
    rows = "".join(f'"t(40) = {2.1 + i / 20:.2f}"\n' for i in range(40))
    contents = {
        "a.csv": f"text\n{rows}",
        "b.csv": f"text\n{rows}",
        "paper.html": PAPER,
        "c.pdf": "%",
    }
    for file, content in contents.items():
        Path("in/deeper", file).write_text(content)
    ran = cli(command, "in", option, f"in/../in/deeper/{name}")
    assert (ran.status, "is an input" in ran.err) == (2, True)
    assert Path("in/deeper", name).read_text() == contents[name]


def test_nor_is_standard_input():
    Path("labs.csv").write_text(LABS)
    with Path("labs.csv").open() as table:
        assert process("meta", "-", "--output", "labs.csv", stdin=table).returncode == 2
    assert Path("labs.csv").read_text() == LABS


@pytest.mark.parametrize("name", ["r.csv", "r.xlsx", "r.parquet"])
def test_an_earlier_table_in_the_folder_is_replaced_and_named(cli, name):
    Path("paper.html").write_text(PAPER)
    first, second = (cli("forecast", ".", "--output", name, "--json").json for _ in range(2))
    assert second["counts"] == first["counts"]
    assert f"{name} is an earlier result, and was not read." in second["input"]["notes"]


def test_an_earlier_output_in_the_folder_is_not_read(cli):
    Path("paper.html").write_text(PAPER)
    first, second = (cli("forecast", ".", "--report", "r.html", "--json").json for _ in range(2))
    assert second["counts"] == first["counts"]


def test_a_folder_is_refused_as_an_output(cli):
    Path("out.csv").mkdir()
    assert "is a folder" in cli("forecast", "--p", 0.03, "--output", "out.csv").err


def test_ctrl_c_during_a_write_leaves_the_earlier_file(tmp_path):
    def interrupted():
        with replacing("out.csv") as file:
            file.write(b"half")
            raise KeyboardInterrupt

    Path("out.csv").write_text("earlier")
    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_behind_standard_output_gets_one_message():
    with Path("/dev/full").open("wb") as full:
        ran = process("forecast", "--p", "0.03", "--json", stdout=full)
    assert (ran.returncode, len(ran.stderr.splitlines())) == (1, 1)


def test_too_little_memory_gets_one_message(cli, monkeypatch):
    def exhausted(*_, **__):
        raise MemoryError

    monkeypatch.setattr("replicast.tables.table.read_grid", exhausted)
    ran = cli("meta", "simulated-labs")
    assert (ran.status, "not enough memory" in ran.err) == (1, True)


def test_output_redirected_under_a_windows_code_page():
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    ran = process("meta", "simulated-labs", stdout=subprocess.PIPE, env=environment)
    assert "τ" in ran.stdout.decode()


def test_keywords_of_the_library(capsys):
    result = replicast.forecast(p=0.03, n=80, json=True)
    assert json.loads(capsys.readouterr().out) == result.to_dict()
    with pytest.raises(TypeError, match=r"forecast\(\) has no option.*'replication_n'"):
        replicast.forecast(p=0.03, replicaton_n=80)
    with pytest.raises(replicast.InputError, match="seed="):
        replicast.forecast(p=0.03, seed=None)


@pytest.mark.parametrize(
    "arguments",
    [
        ["forecast", "--p", 0.03],
        ["plan", "--p", 0.001, "--n", 80],
        ["compare", "t(38) = 2.50, p = .017", "t(198) = 0.80, p = .42"],
        ["audit", "simulated-literature", "--by", "journal"],
        ["meta", "simulated-labs"],
        ["ab", "simulated-ab"],
        ["fit", "simulated-pairs"],
    ],
    ids=lambda arguments: arguments[0],
)
def test_an_answer_fits_one_screen_with_its_caveats_before_the_table(cli, arguments):
    short, whole = (cli(*arguments, *more).out for more in ([], ["--details"]))
    assert len(short.splitlines()) <= 30
    assert len(short.splitlines()) < len(whole.splitlines())
    assert short.index("Confidence in the model") < short.index("───")
