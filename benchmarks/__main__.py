"""``python -m benchmarks [NAME ...]`` runs the named benchmarks, or all of them."""

import sys
from importlib import import_module
from pathlib import Path

ALL = sorted(
    {path.stem for path in Path(__file__).parent.glob("[a-z]*.py")} - {"timing", "workloads"}
)

for name in sys.argv[1:] or ALL:
    if name not in ALL:
        sys.exit(f"no benchmark is called {name!r}; choose from {', '.join(ALL)}")
    print(f"\n## {name}", flush=True)
    import_module(f"benchmarks.{name}").main()
