"""Full and read-only disks, what a killed run leaves, and names that the locale cannot spell."""

import gc
import os
import shutil
import signal
import threading
import time
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path
from unittest.mock import patch

import pytest
from filelock import BaseFileLock
from forked import script, start
from helpers import make_tree, python, read_tree
from torch_support import rows_of, write_idx, write_images, write_table

from scaffold.support.core.files import checksum, write_text
from scaffold.support.core.leftovers import scratch_in

pytestmark = pytest.mark.posix

# No file may grow past the size in the first argument, as on a full disk.
LIMITED = """
import resource, runpy, sys
limit, sys.argv = int(sys.argv[1]), sys.argv[2:]
resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
runpy.run_path(sys.argv[0], run_name="__main__")
"""
# It stops for good at the first audit event of that name whose path has that ending.
STOPPING = """
import os, runpy, signal, sys
(event, ending), sys.argv = sys.argv[1:3], sys.argv[3:]

def stop(name, arguments):
    if name == event and str(arguments[0]).endswith(ending):
        open("stopped", "w").close()
        os.kill(os.getpid(), signal.SIGSTOP)

sys.addaudithook(stop)
runpy.run_path(sys.argv[0], run_name="__main__")
"""


def table_project(new, template="regression-project"):
    return new(template, "--data", write_table("t.csv", "amount", rows=200), "--target", "amount")


def last_line(project, limit, *args):
    (project / "limited.py").write_text(LIMITED)
    return script(project, "limited.py", limit, *args, ok=False).splitlines()[-1]


@pytest.fixture
def stopped(tmp_path):
    """Starts a script, and returns its process once that stands still at an event."""
    processes = []

    def run(project, *args):
        (project / "stopping.py").write_text(STOPPING)
        processes.append(process := start(project, tmp_path / "log", "stopping.py", *args))
        while not (project / "stopped").exists():
            assert process.is_alive(), (tmp_path / "log").read_text()
            time.sleep(0.01)
        (project / "stopped").unlink()
        return process

    yield run
    for process in processes:
        kill(process)


def kill(process):
    process.kill()
    process.join()


def test_a_full_disk_is_one_sentence_wherever_it_strikes(new):
    project = table_project(new)
    said = last_line(project, 5000, "train.py", "--model", "linear")
    assert "(File too large), so make room" in said and not list(project.glob("runs/*"))
    said = last_line(project, 30_000, "train.py", "--model", "linear", "--out", "run")
    assert said.startswith(f"Cannot write {project / 'run'}") and "(File too large)" in said
    script(project, "train.py", "--model", "linear")
    said = last_line(project, 1000, "predict.py", "data/t.csv")
    assert said.startswith("Cannot write data/t_predictions.csv")
    assert not list(project.rglob(".scaffold-*"))


def test_torch_save_on_a_full_disk(new):
    project = table_project(new, "mlp-project")
    said = last_line(project, 30_000, "train.py", "--out", "run")
    assert said.startswith(f"Cannot write {project / 'run/checkpoint.pt'} (File too large)")
    assert not (project / "run").exists()


def test_no_room_for_temporary_files(new):
    project = table_project(new)
    imports = "import tempfile\nfrom support.core.errors import as_script\n"
    (project / "use.py").write_text(f"{imports}with as_script():\n    tempfile.mkdtemp()")
    done = python("-c", LIMITED, 0, "use.py", cwd=project, ok=False)
    assert done.stderr == "Every folder for temporary files is full or read-only.\n"


def test_new_on_a_full_disk(tmp_path):
    make_tree(tmp_path, {"new.py": "from scaffold.cli import main\nmain()"})
    arguments = ("new.py", "new", "mlp-project", "p")
    done = python("-c", LIMITED, 1000, *arguments, cwd=tmp_path, ok=False)
    assert done.stderr == "Error: p: File too large.\n" and os.listdir(tmp_path) == ["new.py"]


def test_a_read_only_folder(new):
    if os.geteuid() == 0:
        pytest.skip("root may write anywhere")
    project = new("mlp-project", "--data", write_images("images"))
    (project / "data").mkdir(mode=0o555)
    said = script(project, "train.py", ok=False).splitlines()[-1]
    assert said.startswith(f"Cannot use {project / 'data'}") and "Permission denied" in said


def test_the_next_run_clears_a_killed_one_and_spares_a_live_one(new, stopped):
    shutil.make_archive("images", "zip", write_images("images"))
    project = new("mlp-project", "--data", "images.zip")
    mine = {"data/.notes.tmp": b"mine", "runs/plans/notes.txt": b"mine"}
    make_tree(project, mine)
    live, dead = (stopped(project, "open", "top/5.png", "train.py", "--epochs", 1) for _ in "ab")
    assert len(list(project.glob("data/.scaffold-*.tmp"))) == 2
    kill(dead)

    script(project, "train.py", "--epochs", 1)
    assert len(list(project.glob("data/.scaffold-*.tmp"))) == 1
    assert len(list(project.glob("runs/2*"))) == 2
    while live.is_alive():  # it stops each time that it opens the image
        os.kill(live.pid, signal.SIGCONT)
        live.join(0.05)
    assert live.exitcode == 0 and not list(project.rglob(".scaffold-*"))
    assert mine.items() <= read_tree(project).items()


def test_a_killed_runs_folder_is_free_again_unless_the_user_added_to_it(new, stopped):
    project, train = table_project(new), ("train.py", "--model", "linear", "--out", "run")
    process = stopped(project, "os.rename", ".tmp", *train)
    assert "already in use" in script(project, *train, ok=False)
    kill(process)
    (project / "run/notes.txt").write_text("mine")
    assert "already in use" in script(project, *train, ok=False)
    (project / "run/notes.txt").unlink()
    script(project, *train)
    assert not list(project.rglob(".scaffold-*"))


def test_a_killed_download_is_cleared(new, stopped, tmp_path):
    served, project = write_idx(tmp_path / "served"), new("mlp-project", "--data", "mnist")
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=served))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    source = {file.name: checksum(file) for file in served.iterdir()}
    source["url"] = f"http://127.0.0.1:{server.server_port}"
    code = f"from support.download import download\ndownload({source!r}, 'data/mnist')"
    (project / "fetch.py").write_text(code)
    try:
        kill(stopped(project, "shutil.move", "", "fetch.py"))
        assert list(project.glob("data/mnist/.scaffold-*.tmp/*"))
        script(project, "fetch.py")
    finally:
        server.shutdown()
        server.server_close()
    assert read_tree(project / "data/mnist") == read_tree(served)


def test_a_killed_new_is_cleared(cli, stopped, tmp_path):
    make_tree(tmp_path, {"new.py": "from scaffold.cli import main\nmain()"})
    kill(stopped(tmp_path, "open", ".tmp/train.py", "new.py", "new", "mlp-project"))
    assert list(tmp_path.glob(".scaffold-*.tmp/data.py"))
    cli("new", "mlp-project")
    assert not list(tmp_path.glob(".scaffold-*"))


def test_a_write_spares_another_threads_temporary_file(tmp_path):
    with scratch_in(tmp_path) as scratch:
        scratch.write_text("busy")
        write_text(tmp_path / "notes.txt", "done")
        assert scratch.read_text() == "busy"
    assert os.listdir(tmp_path) == ["notes.txt"]


def test_chinese_names_under_an_ascii_locale(cli):
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    options = {"env": {**os.environ, **ascii_only, "PYTHONIOENCODING": ""}}
    write_images("图片", ["猫", "狗"], count=10)
    python("-m", "scaffold", "new", "mlp-project", "项目", "--data", "图片", **options)
    python("train.py", "--epochs", 10, "--out", "结果", "--note", "好", cwd="项目", **options)
    assert rows_of("项目/runs/summary.csv")[0]["note"] == "好"
    assert "项目" in Path("项目/结果/report.html").read_text(encoding="utf-8")
    python("predict.py", "../图片/猫/0.png", "--run", "结果", cwd="项目", **options)
    [row] = rows_of("项目/结果/predictions.csv")
    assert (row["file"], row["prediction"]) == ("../图片/猫/0.png", "猫")


def test_saving_again_destroys_no_lock_because_that_could_swallow_ctrl_c(tmp_path):
    with patch.object(BaseFileLock, "__del__", autospec=True) as destroy:
        for _ in range(3):
            write_text(tmp_path / "history.csv", "")
        gc.collect()
        destroyed = [Path(call.args[0].lock_file).parent for call in destroy.call_args_list]
    assert tmp_path.resolve() not in destroyed
    with scratch_in(tmp_path) as outer, scratch_in(tmp_path) as inner:
        assert outer != inner
    assert [path.name for path in tmp_path.iterdir()] == ["history.csv"]
