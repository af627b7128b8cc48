"""Follows the manual: saves each file that a page says to save, and runs each command it shows."""

import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, make_tree
from PIL import Image

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
RELEASED = ROOT / "tests/core/format-1-manual/templates.md"
FENCE = re.compile(r"(?:Save this as `(\S+)`:\n\n)?^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
# Setting up is the CI's job, benchmarks are no tests, and other tests verify on each device.
ELSEWHERE = ("python3 -m venv", "uv", "pipx", "python tests/benchmarks/")
ELSEWHERE += ("scaffold verify --device cuda",)
FOR_THE_HUB = re.compile(r"HF_\w+|\w+_PROXY|SSL_CERT_\w+|REQUESTS_CA_BUNDLE", re.IGNORECASE)


def users_files(folder, cli):
    """What the examples take for granted."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"TV": rng.uniform(0, 300, 50), "Radio": rng.uniform(0, 50, 50)}).round(1)
    table.to_csv(folder / "next_month.csv", index=False)
    table.assign(Sales=table @ [0.05, 0.2] + rng.normal(size=50)).to_excel(
        folder / "sales.xlsx", index=False
    )
    for number in range(20):
        (kind := folder / "photos" / ["cats", "dogs"][number % 2]).mkdir(
            parents=True, exist_ok=True
        )
        Image.fromarray(rng.integers(0, 255, (8, 8, 3), np.uint8)).save(kind / f"{number}.jpg")
    np.savez(folder / "points.npz", x=table.to_numpy(), y=table["TV"].to_numpy() > 150)
    cli("lesson", "linear-regression", "made")
    solution = (folder / "made/teacher/solution.ipynb").read_bytes()
    gradebook = "Student,ID,Section,Lab (71)\nPoints Possible,,,20\nA student,11,A,\n"
    make_tree(folder, {"lesson.ipynb": solution, "export.csv": gradebook})
    with zipfile.ZipFile(folder / "submissions.zip", "w") as archive:
        archive.writestr("studenta_11_501_lesson.ipynb", solution)
    make_tree(folder, {"handed-in/one.ipynb": solution, "home/.config/Code/User/settings.json": ""})


@pytest.mark.skipif(sys.platform != "linux", reason="the examples are for a Linux shell")
@pytest.mark.parametrize(
    "page",
    [*(page for page in PAGES if "```sh" in page.read_text("utf-8")), RELEASED],
    ids=lambda page: f"{page.parent.name}/{page.name}",
)
def test_the_page_works_as_written(page, tmp_path, cli):
    users_files(tmp_path, cli)
    env = {name: value for name, value in os.environ.items() if name in ("LANG", "OMP_NUM_THREADS")}
    env |= {name: value for name, value in os.environ.items() if FOR_THE_HUB.fullmatch(name)}
    env.setdefault("HF_HOME", str(Path.home() / ".cache/huggingface"))  # download a model only once
    env["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    env |= {"HOME": str(tmp_path / "home"), "MPLCONFIGDIR": str(ROOT / ".matplotlib_cache")}
    script = ["set -ex"]
    for name, language, body in FENCE.findall(page.read_text(encoding="utf-8")):
        if name:
            make_tree(tmp_path, {name: body})
        elif language == "sh":
            lines = [line for line in body.splitlines() if not line.startswith(ELSEWHERE)]
            script += [f"cd '{tmp_path}'"] * body.startswith("scaffold") + lines
    done = subprocess.run(
        ["bash", "-c", "\n".join(script)], cwd=tmp_path, env=env, capture_output=True, text=True
    )
    if (
        "Cannot reach the Hugging Face hub" in done.stdout + done.stderr
        and os.getenv("CI") != "true"
    ):
        pytest.skip("the Hugging Face hub cannot be reached")
    assert done.returncode == 0, done.stdout + done.stderr
    assert "unchecked" not in done.stdout
    if page.name == "templates.md":
        assert "median_error" in (tmp_path / ".vscode/scaffold.code-snippets").read_text("utf-8")
        assert re.search(r"^Median error: \d\d\.\d\d$", done.stdout, re.MULTILINE)


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = FENCE.sub("", page.read_text(encoding="utf-8"))
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]


def test_the_readme_counts_the_snippets():
    count = len(list(ROOT.glob("templates/blocks/*/*.py.jinja")))
    assert f"\n{count} snippets " in (ROOT / "README.md").read_text(encoding="utf-8")
