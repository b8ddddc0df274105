"""A bad file is named with its cause, and costs only itself."""

import gzip
import os

import pytest
from hypothesis import HealthCheck, given, settings, strategies as st

import replicast
from replicast import InputError

SENTENCE = "Recall rose, t(28) = 2.20, p = .036."


@pytest.fixture
def bad_files(make):
    return {
        "scan.pdf": (make.pdf(None, None), "scanned PDF"),
        "torn.pdf": (b"%PDF-1.4 and no more", "damaged"),
        "torn.docx": (b"PK\x03\x04", "damaged"),
        "torn.xml": (b"<article><front>", "damaged"),
        "torn.xml.gz": (gzip.compress(make.trials(10, 5).encode())[:-30], "damaged"),
        "notes.ris": (b"Not records at all", "damaged"),
        "empty.txt": (b"", "empty"),
        "figure.png": (b"\x89PNG\r\n", "not a kind of file that can be read"),
        "program": (b"\x7fELF\0\0\0\0", "not a kind of file that can be read"),
        "numbers.csv": (b"a,b\n1,2\n", "a table without text"),
        ".draft.txt": (b"x", "hidden"),
        "failed.xml": (b"<eFetchResult><ERROR>No</ERROR></eFetchResult>", "an error message"),
        "deep.xml": (b"<a>" * 300 + b"</a>" * 300, "past a limit"),
        "deep.html": (b"<div>" * 3000 + SENTENCE.encode(), "past a limit"),
    }


def test_every_file_of_a_folder_is_accounted_for(write, tmp_path, bad_files):
    for name, (content, _) in bad_files.items():
        write(name, content)
    write("inner/good.txt", SENTENCE)
    for litter in ".DS_Store", "desktop.ini", "Thumbs.db", "._good.txt", "~$a.docx":
        write(litter, "x")
    (tmp_path / "gone.pdf").symlink_to("nowhere")
    (tmp_path / "inner" / "loop").symlink_to(tmp_path)
    os.mkfifo(tmp_path / "pipe.txt")
    result = replicast.extract(tmp_path, tmp_path / "inner" / "good.txt").to_dict()
    problems = {file["file"].rpartition("/")[2]: file["problem"] for file in result["files"]}
    assert problems == {
        **{name: reason for name, (_, reason) in bad_files.items()},
        **dict.fromkeys(["gone.pdf", "pipe.txt"], "could not be opened"),
        "good.txt": None,
    }
    assert len(result["findings"]) == result["counts"]["used"] == 1
    assert result["counts"]["read"] == len(problems)


def test_a_lone_bad_file_is_an_error(cli, write, make):
    ran = cli("extract", write("old.pdf", make.pdf(None)))
    assert ran.status == 2
    assert "old.pdf is a scanned PDF" in ran.err
    for typo in "my own first paper.pdf", "papers for the review 2024":
        assert "no such file" in cli("extract", typo).err


def test_a_scan_with_a_cover_page_is_named_too(write, make):
    (file,) = replicast.extract(write("a.pdf", make.pdf([SENTENCE], None, None))).files
    assert (file.problem, file.findings) == ("scanned PDF", 1)


def test_a_damaged_record_costs_only_itself(write, make):
    xml = make.trials(10, 4).replace("t(11)", "<b>t(11)")
    result = replicast.extract(write("a.xml", xml[:-100]))
    assert result.findings.labels("paper").tolist() == ["10", "12"]
    assert ["PMID 11" in message for message in result.files[0].messages] == [True, False, False]
    assert "cut short" in result.files[0].messages[-1]


def test_entities_are_never_resolved(write, make):
    secret = write("secret.txt", "p = .0123")
    prolog = f'<!DOCTYPE a [<!ENTITY x SYSTEM "{secret.as_uri()}"><!ENTITY y "p = .0456">]>'
    text = f"It held (&x;) and (&y;). {SENTENCE}"
    records = make.article_set(make.article(7, f"<AbstractText>{text}</AbstractText>"))
    files = [
        write("a.xml", f"{prolog}<a><p>{text}</p></a>"),
        write("b.xml", records.replace("\n", prolog, 1)),
        write("c.docx", make.docx(f"<w:p><w:r><w:t>{text}</w:t></w:r></w:p>", prolog)),
    ]
    result = replicast.extract(files)
    assert result.findings.numbers("p").tolist() == [0.036] * 3


def test_limits_of_size(write, make, monkeypatch):
    huge = write("huge.txt", "Words " * 1000)
    os.truncate(huge, 251_000_000)
    with pytest.raises(InputError, match="more than 250 MB"):
        replicast.extract(huge)
    endless = b"<PubmedArticleSet><PubmedArticle>" + b" " * 31_000_000
    with pytest.raises(InputError, match="a record of over 30 MB"):
        replicast.extract(write("a.xml", endless))
    with pytest.raises(InputError, match="over 200 times its size"):
        replicast.extract(write("a.xml.gz", gzip.compress(endless)))
    monkeypatch.setattr("replicast.documents.formats.word.MOST_BYTES", 1_000_000)
    with pytest.raises(InputError, match="unpacks to more than 1 MB"):
        replicast.extract(write("a.docx", make.docx(" " * 2_000_000)))


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(data=st.data())
def test_no_mangled_file_stops_a_batch(write, make, data):
    samples = {
        "a.xml": make.trials(10, 2).encode(),
        "a.pdf": make.pdf([SENTENCE]),
        "a.docx": make.docx(f"<w:p><w:r><w:t>{SENTENCE}</w:t></w:r></w:p>"),
        "a.nbib": f"PMID- 1\nAB  - {SENTENCE}\n".encode(),
    }
    name = data.draw(st.sampled_from(sorted(samples)))
    at = data.draw(st.integers(0, len(samples[name])))
    mangled = samples[name][:at] + data.draw(st.binary(max_size=5)) + samples[name][at + 9 :]
    bad, good = replicast.extract(write(name, mangled), write("good.txt", SENTENCE)).files
    assert good.findings == 1
    assert bad.documents or bad.problem
