"""Run every `speed_*` benchmark, or the modules named on the command line."""

import sys
from importlib import import_module
from pathlib import Path

if __name__ == "__main__":
    speed = sorted(path.stem for path in Path(__file__).parent.glob("speed_*.py"))
    for name in sys.argv[1:] or speed:
        print(f"\n{name}", flush=True)
        import_module(f"benchmarks.{name}").main()
