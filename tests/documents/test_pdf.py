"""What PDFs do to text, and how it is undone."""

import pytest
from hypothesis import given, strategies as st

import replicast
from replicast.documents.fonts import repaired


def numbers(result):
    keys = ("statistic", "p_relation", "p", "consistent")
    return [tuple(finding[key] for key in keys) for finding in result.to_dict()["findings"]]


@pytest.mark.parametrize(
    ("printed", "meant"),
    [
        ("(F1, 64 ¼ 0:31, p ¼ 0:58) at 10:30", "(F1, 64 = 0.31, p = 0.58) at 10:30"),
        ("(t61ZK2.51, pZ0.015; p!0.001) in NZ", "(t61=-2.51, p=0.015; p<0.001) in NZ"),
        ("t(44) = 4.10, p , .001, and p , .01, 2", "t(44) = 4.10, p < .001, and p < .01, 2"),
        ("t(40) 5 2.20, p 5 .034, in 5 days", "t(40) = 2.20, p = .034, in 5 days"),
        ("t(40) = 0.50, p . .60. Then", "t(40) = 0.50, p > .60. Then"),
        ("t(52) =\n\x012.35, p = .023", "t(52) =\n-2.35, p = .023"),
        ("F(1, 9) \x02 9.90, p \x03 .05", "F(1, 9) = 9.90, p < .05"),
        ("t(30) = 1.10, p \x03 .25", "t(30) = 1.10, p > .25"),
        ("t(40) ⫽ ⫺2.20, p ⬍ .05", "t(40) = -2.20, p < .05"),
        ("t(40) ϭ Ϫ2.20, p ϭ .034", "t(40) = -2.20, p = .034"),
        ("Fð1, 9Þ ¼ 9.90, b ¼ À0.5, p ¼ .012", "F(1, 9) = 9.90, b = -0.5, p = .012"),
        ("t(40) D 2.20, p D .034; vitamin D", "t(40) = 2.20, p = .034; vitamin D"),
        ("t(40) 5 22.20, p 5 .034, r 5 2.33", "t(40) = -2.20, p = .034, r = -.33"),
        ("z 5 2.65, p 5 .008; 21.5 (22.6, 20.4)", "z = 2.65, p = .008; -1.5 (-2.6, -0.4)"),
        ("z 5 2.65, p 5 .008; 22.6 (21.5, 23.7)", "z = 2.65, p = .008; 22.6 (21.5, 23.7)"),
        ("rose (p b 0.001) and fell (pb0.05)", "rose (p < 0.001) and fell (p<0.05)"),
    ],
)
def test_a_fonts_signs_are_read_by_the_evidence(printed, meant):
    assert repaired(printed) == meant


@pytest.mark.parametrize(
    "text",
    ["a ¼ cup at 0:30, p = .03", "see p. 5.2 and p, 0.5", "PO4 was 0.5, P5 .2", "vitamin K2.5"],
)
def test_sound_text_is_left_alone(text):
    assert repaired(text) == text


@given(st.lists(st.sampled_from([*"pFZK¼:,.5 \x01\ue000", "t(9)", "0:31", ".05", " = ", " , "])))
def test_a_repair_moves_nothing(parts):
    assert len(repaired("".join(parts))) == len("".join(parts))


@pytest.mark.parametrize("margin", ["left", "right", "apart", "twice", "dotted", "text"])
def test_line_numbers_are_dropped(write, make, margin):
    lines = [
        "The first sentence only fills the line. Recall was better,",
        "as all had hoped that it would be, t(38) = 2.45, p =",
        ".019, and errors were fewer as well, as expected, F(1,",
        "38) = 5.10, p = .030. Risk fell too (OR 0.55, 95% CI 0.35 to",
        "0.86). Speed did not differ between them, t(38) =",
        "0.41, p = .68. That was all that we found.",
    ]
    text = [(72, 720 - 24 * at, line) for at, line in enumerate(lines)]
    x = 560 if margin == "right" else 30
    numbering = [(x, 720 - 24 * at, str(211 + at)) for at in range(len(lines))]
    if margin == "twice":
        numbering = [(5, y, str(at + 1)) for at, (_, y, _) in enumerate(numbering)] + numbering
    elif margin == "dotted":
        numbering = [(x, y, f"{number}.") for x, y, number in numbering]
    words = (
        [*text, *numbering]
        if margin == "apart"
        else sorted(text + numbering, key=lambda w: (-w[1], w[0]))
    )
    copied = "\n".join(f"{211 + at} {line}" for at, line in enumerate(lines))
    file = ("a.txt", copied) if margin == "text" else ("a.pdf", make.placed_pdf(*words))
    result = replicast.extract(write(*file))
    assert result.findings.numbers("p")[[0, 1, 3]].tolist() == [0.019, 0.03, 0.68]
    assert (result.findings.numbers("ci_high")[2], result.totals.checked) == (0.86, 3)


def test_a_running_head_goes_wherever_it_stands(found, make):
    head = "{} LANGE AND FISCHER".format
    cut = ["One.", "Two.", "It rose, t(38) =", head(72), "2.45, p = .019.", "Three.", "Four."]
    (finding,) = found("a.pdf", make.pdf([head(70), "Five."], [head(71), "Six."], cut))
    assert finding["statistic"] == 2.45


def test_a_running_head_goes_with_the_notice_after_it(found, make):
    foot = lambda page: [f"ENVY {page}", "This is copyrighted.", "For personal use."]  # noqa: E731
    pages = (
        ["One.", "Two.", "It rose, t(38) =", *foot(70)],
        ["2.45, p = .019.", "Three.", *foot(71)],
    )
    (finding,) = found("a.pdf", make.pdf(*pages))
    assert finding["statistic"] == 2.45


def with_half_characters(pdf, *codes):
    """Map these letters to half a surrogate pair, as some TeX fonts do."""
    pairs = "".join(f"<{ord(code):02X}> <D835>\n" for code in codes)
    cmap = f"begincmap {len(codes)} beginbfchar\n{pairs}endbfchar endcmap"
    stream = f"99 0 obj\n<</Length {len(cmap)}>>\nstream\n{cmap}\nendstream\nendobj\ntrailer"
    return pdf.replace(b"/Courier", b"/Courier/ToUnicode 99 0 R").replace(
        b"trailer", stream.encode()
    )


def test_lost_letters_are_named_by_their_numbers_or_counted(write, make):
    lines = ["Let xxxx be items.", "It rose (F[1, 46] = 6.20, p = .016; p = .358; x = .25)."]
    result = replicast.extract(write("a.pdf", with_half_characters(make.pdf(lines), *"Fpx")))
    assert numbers(result) == [(6.2, "=", 0.016, True), (None, "=", 0.358, None)]
    assert (result.totals.lost, [item["text"] for item in result.unread]) == (5, ["\ufffd = .25"])
    assert "Characters lost: 5" in repr(result)


def test_each_finding_has_its_page(found, make):
    pages = [["Nothing yet."], ["It rose, z = 2.50, p = .012."], ["It fell (p = .04)."]]
    assert [finding["page"] for finding in found("a.pdf", make.pdf(*pages))] == [2, 3]


@pytest.mark.parametrize("turn", ["0 1 -1 0 700 0", "0 -1 1 0 -100 700"])
def test_a_table_on_its_side(found, make, turn):
    rows = [
        ("Table 2. Risks",),
        ("Factor", "OR (95% CI)", "P"),
        ("Age", "2.10 (1.20-3.68)", "0.009"),
    ]
    words = [
        (40 + 130 * x, 500 - 14 * y, t) for y, row in enumerate(rows) for x, t in enumerate(row)
    ]
    (finding,) = found("a.pdf", make.placed_pdf(*words).replace(b"BT", f"{turn} cm BT".encode()))
    assert (finding["row_label"], finding["ci"], finding["p"]) == ("Age", [1.2, 3.68], 0.009)


def test_a_table_goes_on_over_the_page(found, make):
    row = "{:<14}{:<22}{}".format
    first = [
        "Table 3. Risks",
        row("Factor", "OR (95% CI)", "P"),
        row("Age", "2.10 (1.20-3.68)", "0.009"),
    ]
    second = [row("Diet", "1.90 (1.05-3.44)", "0.034"), row("Sex", "1.10 (0.90-1.34)", "0.35")]
    findings = found("a.pdf", make.pdf(first, second))
    assert [(f["page"], f["table"], f["row_label"], f["consistent"]) for f in findings] == [
        (1, "Table 3", "Age", True),
        (2, "Table 3", "Diet", True),
        (2, "Table 3", "Sex", True),
    ]


@pytest.mark.parametrize(
    ("name", "findings", "checked"),
    [
        ("colon_font", 14, 11),
        ("z_font", 10, 3),
        ("twin_published", 125, 115),
        ("maths_letters", 40, 14),
    ],
)
def test_real_fonts(shared, name, findings, checked):
    totals = replicast.extract(shared / "data" / "text" / "pdf" / f"{name}.pdf").totals
    assert totals.findings >= findings
    assert totals.checked >= checked
    assert (totals.lost > 0) == (name == "maths_letters")


def test_real_regressions_give_coefficients_and_no_legend(shared):
    frame = replicast.extract(shared / "data" / "text" / "pdf" / "regressions_b.pdf").to_frame()
    assert frame.loc[frame["table"].notna(), "se"].notna().sum() == 49
    assert not frame["p_relation"].eq("<=").any()


def test_a_lost_minus_is_mended_before_whole_numbers_too():
    assert repaired("t(52) = \x012.35 (weights = \x011)") == "t(52) = -2.35 (weights = -1)"
