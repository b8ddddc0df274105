"""Files, notebooks, threads, and matplotlib's own state."""

import io
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import matplotlib as mpl
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image, ImageSequence

import replicast
from replicast import InputError
from replicast.render.figures import animate, draw, figure_names

FINDING = ("--p", 0.03, "--n", 80, "--field", "social")


@pytest.mark.parametrize(
    ("suffix", "start"), [("PNG", b"\x89PNG"), ("svg", b"<svg"), ("pdf", b"%PDF")]
)
def test_the_command_writes_a_named_figure(cli, example, tmp_path, suffix, start):
    path = tmp_path / f"words.{suffix}"
    assert cli("forecast", *FINDING, "--figure", path, "--figure-name", "words").status == 0
    assert path.read_bytes().startswith(start)
    assert path.read_bytes() == draw(example("forecast"), "words").to_bytes(suffix.lower())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            ("--figure", "old.png", "--figure-name", "pie"),
            "Choose chances, words, ladder, table or",
        ),
        (("--figure-name", "ladder"), "Add --figure"),
        (("--figure", "new.gif"), "must end in .png or .svg or .pdf"),
    ],
)
def test_a_wrong_request_is_explained_and_loses_nothing(
    cli, tmp_path, monkeypatch, options, message
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "old.png").write_text("earlier")
    ran = cli("forecast", *FINDING, *options)
    assert (ran.status, message in ran.err) == (2, True)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_plot_returns_a_figure_that_notebooks_show(example, tmp_path):
    figure = replicast.plot(example("plan"), output=tmp_path / "plan.png")
    assert isinstance(figure, Figure)
    assert Image.open(io.BytesIO(figure._repr_png_()[0])).width == 1200
    assert Image.open(tmp_path / "plan.png").info["Description"] == draw(example("plan")).alt


def test_plot_refuses_what_it_cannot_draw(example, tmp_path):
    with pytest.raises(InputError, match="given a dict"):
        replicast.plot({})
    with pytest.raises(InputError, match="has no figure"):
        replicast.plot(replicast.datasets())
    with pytest.raises(InputError, match="simulate filter"):
        replicast.plot(example("plan"), output=tmp_path / "plan.gif")


def test_users_text_stays_text(example):
    svg = draw(example("meta, 5 in millions")).to_bytes("svg")
    lines = [node.text for node in ElementTree.fromstring(svg).iterfind(".//{*}text")]
    assert {"$x^2$ and $5 0", "<script>alert(1)</script> 1", "a\\frac{ & b 4"} < set(lines)
    assert b"<script" not in svg


def test_the_callers_settings_neither_matter_nor_change(example):
    expected = draw(example("design")).to_bytes("png")
    theirs = {"text.usetex": True, "font.size": 30, "savefig.bbox": "tight", "axes.grid": True}
    with mpl.rc_context(theirs):
        before = dict(dict.items(mpl.rcParams))
        assert draw(example("design")).to_bytes("png") == expected
        assert dict(dict.items(mpl.rcParams)) == before


def test_threads_draw_what_one_thread_draws(example):
    result = example("record, real")
    jobs = [(name, form) for name in figure_names(result) for form in ("svg", "png")]

    def render(job):
        return draw(result, job[0]).to_bytes(job[1])

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(render, jobs)) == list(map(render, jobs))


def test_another_process_draws_the_same_bytes_without_pyplot(example):
    script = """
import sys, replicast, replicast.render.likelihood
assert "matplotlib" not in sys.modules
from replicast.render.figures import draw
drawing = draw(replicast.forecast(p=0.03, n=80, field="social"))
sys.stdout.buffer.write(drawing.to_bytes("svg") + drawing.to_bytes("pdf"))
assert "matplotlib.pyplot" not in sys.modules
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    drawing = draw(example("forecast"))
    assert done.stdout == drawing.to_bytes("svg") + drawing.to_bytes("pdf")


def test_the_gif_is_slow_marked_as_simulated_and_fills_up(cli, tmp_path):
    assert cli("simulate", "filter", "--figure", tmp_path / "filter.gif").status == 0
    with Image.open(tmp_path / "filter.gif") as gif:
        assert gif.info["comment"].startswith(b"Simulated")
        frames = [
            (f.info["duration"], f.convert("L").histogram()) for f in ImageSequence.Iterator(gif)
        ]
    assert len(frames) >= 10
    assert min(duration for duration, _ in frames) >= 500
    paper = [shades[255] for _, shades in frames]
    assert paper[0] > paper[len(paper) // 2] > paper[-1] > 0


def test_one_study_makes_a_gif_of_one_frame(example):
    assert Image.open(io.BytesIO(animate(example("filter, 1")))).n_frames == 1


@pytest.mark.parametrize("layout", [None, "constrained"])
def test_a_figure_goes_into_the_users_axes(layout):
    figure = Figure(figsize=(8, 4), layout=layout)
    FigureCanvasAgg(figure)
    left, right = figure.subplots(1, 2)
    assert replicast.plot(replicast.meta("simulated-labs"), ax=left) is figure
    figure.canvas.draw()
    boxes = [part.get_window_extent() for part in (*left.texts, *left.child_axes)]
    assert left.child_axes
    assert all(left.bbox.padded(1).contains(*c) for box in boxes for c in box.corners())
    assert not figure.texts
    assert not right.has_data()
