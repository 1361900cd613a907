"""Every benchmark, or the ones named: `python -m benchmarks [board maze ...]`.

Each runs in its own process, since some pin themselves to one core. Run this on an idle machine.
"""

import subprocess
import sys

BENCHMARKS = (
    "board",
    "regression",
    "maze",
    "navigator",
    "eel",
    "creature",
    "creature_evolution",
    "doors",
    "drawing",
    "neat",
    "report",
    "long_runs",
)

for name in sys.argv[1:] or BENCHMARKS:
    print(f"\n## {name}\n", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=False)
