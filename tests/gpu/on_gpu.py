"""Runs a script on the pretend GPU, and ends with a line that says what the GPU has done.

python tests/gpu/on_gpu.py cuda|mps SCRIPT [ARGUMENTS]
"""

import json
import runpy
import sys
from pathlib import Path

import pretend_gpu
from pretend_rules import state

if __name__ == "__main__":
    pretend_gpu.install(sys.argv[1])
    sys.argv = sys.argv[2:]
    script = Path(sys.argv[0]).resolve()
    sys.path.insert(0, str(script.parent))
    try:
        runpy.run_path(str(script), run_name="__main__")
    finally:
        work = {"replays": state.replays, "operators": sorted(state.operators)}
        print("Pretend GPU:", json.dumps(work), file=sys.stderr)
