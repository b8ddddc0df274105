"""Where the command starts."""

import atexit
import gc


def main() -> None:
    # Collecting among the objects that imports make, and again at exit, is a fifth of a short run.
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)
    from replicast import cli

    cli.main()


if __name__ == "__main__":
    main()
