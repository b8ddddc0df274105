"""Our matrices are small, so BLAS threads only slow them: tenfold on a busy machine."""

import os
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import Any


def one_blas_thread() -> AbstractContextManager[object]:
    # The command line and workers start with one thread, and are spared the search for libraries.
    if os.environ.get("OPENBLAS_NUM_THREADS") == "1":
        return nullcontext()
    limit: AbstractContextManager[object] = _libraries().limit(limits=1, user_api="blas")
    return limit


@cache
def _libraries() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
