"""Every figure of every example, measured by matplotlib's own renderer."""

import re
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, strategies as st
from matplotlib.colors import to_rgb

from replicast.render.figures import draw, figure_names, style
from replicast.render.figures.canvas import Canvas
from replicast.render.figures.lettering import printable, shorten, width_of, wrap
from replicast.replication.figures.shelves import shelves


def faults(figure):
    with style.house_style():
        figure.set_dpi(style.DPI)
        renderer = figure.canvas.get_renderer()
        ticks = [t for a in figure.axes for t in (*a.get_xticklabels(), *a.get_yticklabels())]
        boxes = [(t.get_text(), t.get_window_extent(renderer)) for t in (*figure.texts, *ticks)]
    page = figure.bbox.padded(-2)
    cut_off = [words for words, box in boxes if not all(page.contains(*c) for c in box.corners())]
    extents = [(words, *box.extents.tolist()) for words, box in boxes]
    return cut_off + [
        (a[0], b[0])
        for a, b in combinations(extents, 2)
        if a[1] < b[3] and b[1] < a[3] and a[2] < b[4] and b[2] < a[4]
    ]


@pytest.mark.filterwarnings("error::UserWarning")
def test_no_text_overlaps_or_is_cut_off_and_each_figure_describes_itself(any_result):
    names = figure_names(any_result)
    assert names
    for name in names:
        drawing = draw(any_result, name)
        assert faults(drawing.figure) == [], name
        assert drawing.alt.startswith(drawing.title)
        assert len(drawing.alt) > len(drawing.title) + 40
        svg = ElementTree.fromstring(drawing.to_bytes("svg"))
        assert [part.text for part in svg[:2]] == [drawing.title, drawing.alt]
        assert not re.search(r"\b(nan|inf)\b", " ".join(svg.itertext())), name


def test_numbers_are_never_shortened(example):
    lines = [text.get_text() for text in draw(example("meta, 5 in millions")).figure.texts]
    assert [line for line in lines if line.endswith(")") and "…" in line] == []


def test_the_measure_notices_overlap_and_overflow():
    with style.house_style():
        canvas = Canvas("Title", "", "")
        for x, words in ((30, "one"), (35, "two"), (style.WIDTH - 5, "three")):
            canvas.text(x, canvas.y, words)
        assert faults(canvas.finish()) == ["three", ("one", "two")]


@pytest.mark.parametrize(
    ("studies", "fields", "jars"), [(1, 1, 1), (5000, 12, 5000), (6000, 40, 6000)]
)
def test_shelves_hold_a_jar_for_each_study(studies, fields, jars):
    real = np.random.default_rng(0).random(studies)
    names = np.array([f"field {row % fields}" for row in range(studies)], dtype=object)
    with style.house_style():
        figure = shelves(real, names, "study", "studies", "both").finish()
    outlines, *_ = (a for a in figure.artists if hasattr(a, "get_offsets"))
    assert len(np.unique(outlines.get_offsets(), axis=0)) == jars
    assert faults(figure) == []


@given(st.text(max_size=300), st.floats(20, 400))
def test_any_text_is_fitted_to_its_room(words, room):
    for line in (shorten(words, room, 9), *wrap(words, room, 9)):
        assert width_of(line, 9) <= room + 1e-9


@given(st.text(st.characters(), max_size=50))
def test_printable_text_is_legal_in_xml(words):
    element = ElementTree.Element("text")
    element.text = printable(words)
    assert (ElementTree.fromstring(ElementTree.tostring(element)).text or "") == element.text


def test_long_labels_that_differ_at_the_end_stay_different():
    stem = "Reaction time in the second block of the main task, "
    assert shorten(stem + "wave 1", 100, 8) != shorten(stem + "wave 2", 100, 8)


# Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB.
DICHROMATS = {
    "protan": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deutan": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
}


@pytest.mark.parametrize("vision", DICHROMATS)
def test_colours_stay_apart_without_red_or_green(vision):
    colours = (style.BLUE, style.ORANGE, style.GREEN, style.GHOST, style.INK, style.FAINT)
    linear = np.array([to_rgb(colour) for colour in colours]) ** 2.2
    seen = np.clip(linear @ np.transpose(DICHROMATS[vision]), 0, 1) ** (1 / 2.2)
    assert min(np.linalg.norm(a - b) for a, b in combinations(seen, 2)) > 0.2
