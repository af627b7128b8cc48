import json
import os
import sys
from pathlib import Path

import pytest
from helpers import python


@pytest.mark.skipif(sys.platform != "linux", reason="it forks a process that has imported torch")
def test_our_own_code_has_no_finding():
    amount = "all" if os.getenv("SCAFFOLD_TEST_ALL") else "quick"
    script, kinds = Path(__file__).with_name("own_code.py"), "blocks chains projects lessons"
    done = python(script, amount, *kinds.split(), timeout=None)
    pieces = [json.loads(line) for line in done.stdout.splitlines()]
    assert [piece for piece in pieces if piece["findings"] or piece["errors"]] == []
    assert sum(piece["steps"] > 0 for piece in pieces) >= 12
