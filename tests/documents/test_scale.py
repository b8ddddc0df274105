"""Workers, a cluster, Parquet parts and resuming all give the findings of one plain run."""

import gzip
import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest

import replicast
from replicast import InputError
from replicast.core.options import Options
from replicast.documents.inputs import read_findings


@pytest.fixture
def corpus(write, make, tmp_path, small_pieces):
    write("in/a.xml.gz", gzip.compress(make.trials(1000, 300).encode()))
    write("in/b.xml", make.trials(2000, 300))
    write("in/c.pdf", make.pdf(None))
    for n in range(20):
        write(f"in/d{n:02}.txt", f"It rose, t({n + 10}) = 2.50, p = .02. It fell (p = 0 x 04).")
    return tmp_path / "in"


def stop_after(calls):
    remaining = iter(range(calls, -1, -1))

    def progress(done, total):
        if not next(remaining):
            raise KeyboardInterrupt

    return progress


def test_workers_change_nothing(corpus):
    seen = []
    alone = replicast.extract(corpus, workers=1, progress=lambda *step: seen.append(step))
    assert sorted(alone.findings.numbers("df1")) == [
        *range(10, 30),
        *range(1000, 1300),
        *range(2000, 2300),
    ]
    assert seen == sorted(seen)
    assert seen[-1][0] == seen[-1][1]
    together = replicast.extract(corpus, workers=2).to_dict()
    assert together | {"run": None} == alone.to_dict() | {"run": None}


@pytest.mark.parametrize("calls", [1, 7, 20, 30])
def test_resuming_loses_and_repeats_nothing(corpus, tmp_path, calls, monkeypatch):
    monkeypatch.setattr("replicast.documents.parts.ROWS_A_PART", 200)
    whole, parts = replicast.extract(corpus), tmp_path / "parts"
    with pytest.raises(KeyboardInterrupt):
        replicast.extract(corpus, parts=parts, progress=stop_after(calls))
    assert len(pd.read_parquet(parts)) < whole.totals.findings
    assert "has not finished" in read_findings([parts], Options()).account.notes[-1]
    # With large pieces of work, the rest of a file that was begun goes to one task.
    monkeypatch.setattr("replicast.documents.job.PIECE_SIZE", 10**7 if calls == 7 else 10**4)
    resumed = replicast.extract(corpus, parts=parts)
    pd.testing.assert_frame_equal(pd.read_parquet(parts), whole.to_frame())
    for key in "findings", "unread", "totals", "files", "counts", "input":
        assert resumed.to_dict()[key] == whole.to_dict()[key]


def test_only_new_and_changed_files_are_read_again(corpus, tmp_path, write):
    parts = corpus / "parts"
    replicast.extract(corpus, parts=parts)
    stamps = {path: path.stat().st_mtime_ns for path in parts.iterdir()}
    assert replicast.extract(corpus, parts=parts).resumed == 23
    assert {path: path.stat().st_mtime_ns for path in parts.iterdir()} == stamps
    write("in/d00.txt", "It rose, t(5) = 2.50, p = .054.")
    write("in/e.txt", "It rose, t(6) = 2.50, p = .047.")
    result = replicast.extract(corpus, parts=parts)
    assert (result.resumed, len(result.unread)) == (22, 19)
    assert sorted(pd.read_parquet(parts)["df1"])[:3] == [5, 6, 11]
    assert len(read_findings([parts], Options())) == result.totals.findings == 621


def test_parts_of_another_job_are_refused(corpus, tmp_path):
    replicast.extract(corpus / "d00.txt", parts=tmp_path / "parts")
    with pytest.raises(InputError, match="not among these inputs"):
        replicast.extract(corpus / "d01.txt", parts=tmp_path / "parts")
    with pytest.raises(InputError, match="other options"):
        replicast.extract(corpus / "d00.txt", parts=tmp_path / "parts", encoding="cp1250")


def test_a_large_job_leaves_memory_by_itself(corpus, tmp_path, monkeypatch):
    whole = replicast.extract(corpus).to_frame()
    monkeypatch.setattr("replicast.documents.parts.ROWS_A_PART", 200)
    result = replicast.extract(corpus, output=tmp_path / "all.parquet")
    assert sum(len(frame) > 0 for frame in result._frames()) >= 2
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "all.parquet"), whole)


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "kill"])
def test_a_stopped_command_resumes(write, make, tmp_path, how):
    path, parts = write("a.xml", make.trials(10, 12_000)), tmp_path / "parts"
    script = (
        "import replicast.documents.parts as store, replicast.cli as cli, sys, time;"
        "store.SECONDS_A_PART = 0; add = store.Store.add;"
        "store.Store.add = lambda *given: (add(*given), time.sleep(60)); cli.main(sys.argv[1:])"
    )
    command = [sys.executable, "-c", script, "extract", path, "--parts", parts, "--workers", "2"]
    with subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as process:
        while process.poll() is None and not any(parts.glob("part-*")):
            time.sleep(0.05)
        os.killpg(process.pid, how)
        # The workers share this pipe, so it closes only when they too have ended.
        assert process.communicate(timeout=40)[1] == b""
    assert process.returncode == (130 if how == signal.SIGINT else -how)
    replicast.extract(path, parts=parts, workers=1)
    assert pd.read_parquet(parts)["df1"].tolist() == list(range(10, 12_010))


def test_a_scheduler_that_does_not_answer(corpus, monkeypatch):
    monkeypatch.setattr("replicast.core.parallel._SECONDS_TO_CONNECT", 0.3)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="no dask scheduler answers"):
            replicast.extract(corpus, scheduler=f"127.0.0.1:{deaf.getsockname()[1]}")


def test_a_cluster_survives_a_killed_worker(corpus, tmp_path):
    from distributed import Client, LocalCluster

    dask = str(Path(sys.executable).with_name("dask"))
    options = ["--nthreads", "1", "--no-nanny", "--no-dashboard", "--host", "127.0.0.1"]
    options += ["--local-directory", tmp_path]
    with LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None) as cluster:
        address = cluster.scheduler_address
        workers = [
            subprocess.Popen([dask, "worker", address, *options], stderr=subprocess.DEVNULL)
            for _ in range(2)
        ]
        try:
            with Client(address) as client:
                client.wait_for_workers(2, timeout=90)
            result = replicast.extract(
                corpus,
                scheduler=address,
                progress=lambda done, total: done > total / 4 and workers[0].kill(),
            )
            assert workers[0].wait(10) == -signal.SIGKILL
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()
    pd.testing.assert_frame_equal(result.to_frame(), replicast.extract(corpus).to_frame())


def test_parts_and_other_files_share_a_folder(write, tmp_path):
    replicast.extract(write("a.txt", "It rose, z = 2.10."), parts=tmp_path / "all")
    write("all/b.txt", "It rose, z = 2.20.")
    write("all/c.csv", "z\n2.3\n")
    pd.DataFrame({"z": [2.4]}).to_parquet(tmp_path / "all" / "part-000007.parquet")
    assert sorted(read_findings([tmp_path / "all"] * 2, Options()).z) == [2.1, 2.2, 2.3, 2.4]


@pytest.mark.parametrize("parts", ["in", "in/more"])
def test_papers_in_the_folder_of_parts_are_read(write, tmp_path, parts):
    write("in/a.txt", "It rose, z = 2.10.")
    write("in/more/b.txt", "It rose, z = 2.20.")
    for resumed in 0, 2:
        result = replicast.extract(tmp_path / "in", parts=tmp_path / parts)
        assert (len(result.files), result.totals.findings, result.resumed) == (2, 2, resumed)
    assert sorted(read_findings([tmp_path / "in"], Options()).z) == [2.1, 2.2]


def test_many_files_parts_and_workers_need_few_open_files(write, tmp_path):
    for n in range(130):
        write(f"in/{n}.txt", f"It rose, t({n + 10}) = 2.50.")
    script = (
        "import resource, replicast; from replicast.documents import job, parts;"
        "from replicast.documents.inputs import read_findings, Options;"
        "resource.setrlimit(resource.RLIMIT_NOFILE, (70, 70));"
        "job.PIECE_SIZE = parts.ROWS_A_PART = 1;"
        "replicast.extract('in', parts='parts', workers=200);"
        "print(len(read_findings(['parts'], Options())))"
    )
    out = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path)
    assert int(out) == 130 <= len(list((tmp_path / "parts").iterdir()))


def test_sigterm_leaves_no_temporary_folder(tmp_path):
    script = (
        "import replicast.documents.parts as parts, replicast.cli as cli, time;"
        "parts.ROWS_A_PART = 1; add = parts.Store.add;"
        "parts.Store.add = lambda *given: (add(*given), print(flush=True), time.sleep(60));"
        "cli.main(['extract', '-'])"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen([sys.executable, "-c", script], env=environment, **pipes) as process:
        process.stdin.write(b"It rose, z = 2.10.")
        process.stdin.close()
        process.stdout.readline()
        assert len(list(tmp_path.iterdir())) == 2
        process.terminate()
    assert (process.returncode, list(tmp_path.iterdir())) == (143, [])
