"""Completions through the real `scaffold lsp` process, beside another language server.

    python tests/benchmarks/completion.py [FILE...]

With no file it makes three, of 200, 2,000 and 20,000 lines: definitions from the standard
library, and below them a PyTorch script. The cursor is on a new last line. Before each request
one line above the cursor changes, and the time includes sending that edit. The peer is
python-lsp-server or jedi-language-server, whichever is installed; it completes names, not blocks.
"""

import argparse
import ast
import shutil
import statistics
import sys
import sysconfig
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "editors"))
from lsp_client import SERVER, Client

from scaffold.catalog import Catalog
from scaffold.render import Renderer

CHAIN = "imports device hparams data mlp model loss adam"
PEERS = ["pylsp", "jedi-language-server"]


def definitions():
    """Functions and classes of up to 100 lines, as the standard library has them."""
    for path in sorted(Path(sysconfig.get_path("stdlib")).glob("[a-z]*.py")):
        text = path.read_text(encoding="utf-8")
        lines = text.split("\n")
        for node in ast.parse(text).body:
            defines = isinstance(node, ast.FunctionDef | ast.ClassDef)
            if defines and node.end_lineno - node.lineno < 100:
                yield [*lines[node.lineno - 1 : node.end_lineno], "", ""]


def made_up(size):
    script = Renderer(Catalog()).script([f"torch_{name}" for name in CHAIN.split()])
    imports, _, rest = script.partition("\n\n")
    lines, room = [imports, ""], size - script.count("\n")
    for definition in definitions():
        if len(definition) <= room:
            lines += definition
            room -= len(definition)
    return "\n".join([*lines, rest])


def milliseconds(start):
    return (time.perf_counter() - start) * 1000


def measure(command, text, typed, rounds):
    start = time.perf_counter()
    with Client(command) as client:
        ready = milliseconds(start)
        client.open(text + typed)
        client.complete(text + typed)
        first, times = milliseconds(start), []
        for number in range(rounds):
            edited = f"{text}limit = {number}\n{typed}"
            start = time.perf_counter()
            client.change(edited)
            items = client.complete(edited)
            times.append(milliseconds(start))
    return len(items), ready, first, statistics.median(times), max(times)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--rounds", type=int, default=31)
    arguments = parser.parse_args()
    texts = [file.read_text(encoding="utf-8").rstrip() + "\n" for file in arguments.files]
    servers = {"scaffold": SERVER}
    for name in PEERS:
        if found := shutil.which(name, path=Path(sys.executable).parent) or shutil.which(name):
            servers[name] = [found]
    print("In ms. `ready` and `first` count from the start of the process.")
    columns = "".join(
        f"{name:>9}" for name in ("lines", "items", "ready", "first", "median", "worst")
    )
    print(f"{'server':22}{'typed':8}{columns}")
    for text in texts or map(made_up, (200, 2_000, 20_000)):
        for typed in ("torch_", ""):
            for name, command in servers.items():
                figures = [text.count("\n"), *measure(command, text, typed, arguments.rounds)]
                print(f"{name:22}{typed:8}" + "".join(f"{value:9.0f}" for value in figures))


if __name__ == "__main__":
    main()
