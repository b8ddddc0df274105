import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice

import pytest

from replicast import InputError, ReplicastError
from replicast.core.parallel import run_tasks


def test_results_keep_their_order_and_tasks_are_drawn_lazily():
    tasks = count()
    results = run_tasks(lambda n: (print(n), n * n)[1], tasks, workers=2)
    assert list(islice(results, 20)) == [n * n for n in range(20)]
    assert next(tasks) < 30
    results.close()


def test_an_error_arrives_as_itself():
    with pytest.raises(InputError, match="workers= is 0"):
        list(run_tasks(lambda n: list(run_tasks(abs, [1], workers=n)), [1, 0], workers=2))


def test_a_dead_worker_is_replaced_once(tmp_path):
    def die_once(n):
        if n == 3 and not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os._exit(1)
        return n

    assert list(run_tasks(die_once, range(8), workers=2)) == list(range(8))
    with pytest.raises(ReplicastError, match="died twice"):
        list(run_tasks(os._exit, [3], workers=2))


def test_calls_from_threads():
    with ThreadPoolExecutor(2) as threads:
        sums = threads.map(lambda n: sum(run_tasks(abs, range(n), workers=2)), [5, 6])
        assert list(sums) == [10, 15]


def test_a_script_without_a_main_guard_runs_once(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import multiprocessing\n"
        "from replicast.core.parallel import run_tasks\n"
        "multiprocessing.set_start_method('spawn')\n"
        "def double(n): return 2 * n\n"
        "print(list(run_tasks(double, range(3), workers=2)))\n"
    )
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=60)
    assert (done.stdout, done.stderr) == ("[0, 2, 4]\n", "")
