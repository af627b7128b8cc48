"""The watcher as a library: what lessons rely on."""

import gc
import pickle
import random
import sys
import tracemalloc

import pytest
from diagnose_support import execute, scripts, watching
from helpers import python

from scaffold.lessonkit.watcher import Watcher
from scaffold.lessonkit.watcher.sites import here
from scaffold.lessons.packing import PACKAGE, kit_modules, packed_modules

TORCH, SKLEARN = scripts("torch_faulty.txt"), scripts("sklearn_faulty.txt")
OPENING = TORCH["no zero_grad"].partition("for _ in range(2):")[0]
PACKED = f"""{packed_modules(kit_modules(watched=True))}
install(MODULES)
from {PACKAGE}.watcher import Watcher
"""


def mistakes(watcher):
    return [finding.mistake for finding in watcher.findings()]


def test_watching_changes_no_result():
    source = f"""{OPENING}
import random
import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import train_test_split
random.seed(0), np.random.seed(0)
layer = nn.TransformerEncoderLayer(6, 2, 8, batch_first=True)
net = nn.Sequential(nn.Unflatten(1, (1, 6)), layer, nn.Flatten(), nn.BatchNorm1d(6), model)
adam = optim.Adam(net.parameters())
for _ in range(12):
    epoch(net, train_loader, adam)
a, b, c, d = train_test_split(X.numpy(), y.numpy())
forest = RandomForestClassifier(5).fit(a, c)
with torch.no_grad():
    result = [net.eval()(X).tolist(), forest.predict_proba(b).tolist()]
result += [torch.rand(1).item(), np.random.rand(), random.random()]
"""
    plain = execute(source)["result"]
    with watching() as watcher:
        assert execute(source)["result"] == plain
    assert watcher.steps == 61


def test_stopping_leaves_the_libraries_as_they_were():
    import torch
    from sklearn import metrics
    from sklearn.pipeline import Pipeline

    def state():
        wrapped = [torch.optim.Optimizer.__init__, vars(Pipeline)["predict"], metrics.r2_score]
        return [*wrapped, list(sys.meta_path), torch.overrides.has_torch_function([torch.ones(1)])]

    before = state()
    with watching():
        assert all(now != then for now, then in zip(state(), before, strict=True))
    assert state() == before


def test_what_is_saved_while_watching_loads_without_the_watcher():
    source = """
import pickle
from sklearn.linear_model import Ridge
from sklearn.metrics import make_scorer, r2_score
from sklearn.model_selection import GridSearchCV
X, y = [[n] for n in range(20)], range(20)
searches = [GridSearchCV(Ridge(), {}, scoring=s).fit(X, y) for s in ("r2", make_scorer(r2_score))]
saved = pickle.dumps(searches)
"""
    with watching():
        saved = execute(source)["saved"]
    assert b"scaffold" not in saved
    assert all(search.score([[1], [5]], [1, 5]) > 0.99 for search in pickle.loads(saved))


def test_a_pause_hides_a_probe_and_forget_drops_a_finding():
    with watching() as watcher:
        with watcher.paused():
            execute(TORCH["no zero_grad"])
        assert mistakes(watcher) == []
        execute(TORCH["no zero_grad"])
        assert mistakes(watcher) == ["no_zero_grad"]
        watcher.forget()
        assert mistakes(watcher) == []
        execute(TORCH["softmax in forward"])
        assert mistakes(watcher) == ["softmax_before_loss"]


def test_a_new_watcher_takes_over():
    first = Watcher()
    first.start()
    with watching() as second:
        execute(TORCH["no zero_grad"])
    assert (mistakes(first), mistakes(second)) == ([], ["no_zero_grad"])


def test_ten_times_the_steps_take_no_more_memory():
    def kept_after(epochs):
        namespace["train"](epochs)
        gc.collect()
        sys._clear_type_cache()  # it keeps thousands of names
        ours = tracemalloc.take_snapshot().filter_traces([tracemalloc.Filter(True, "*watcher*")])
        return sum(trace.size for trace in ours.traces)

    loop = "epoch(model, train_loader, optimizer), accuracy(model, test_loader)"
    with watching():
        namespace = execute(f"{OPENING}\ndef train(n):\n  for _ in range(n):\n    {loop}")
        namespace["train"](40)
        tracemalloc.start()
        few, many = kept_after(5), kept_after(50)
        tracemalloc.stop()
    assert many < few + 250 * 16  # less than two pointers for each further step


@pytest.mark.parametrize(
    ("source", "unused", "mistake"),
    [
        (SKLEARN["scaled before the split"], "torch", "scaled_before_split"),
        (TORCH["Softmax in a Sequential"], "sklearn", "softmax_before_loss"),
    ],
    ids=["sklearn", "torch"],
)
def test_the_packed_watcher_needs_neither_scaffold_nor_the_other_library(
    tmp_path, source, unused, mistake
):
    (tmp_path / "lesson.py").write_text(
        f"import sys\nsys.modules['scaffold'] = None\npacked = {{}}\n"
        f"exec({PACKED!r}, packed)\nwatcher = packed['Watcher']()\nwatcher.start()\n"
        f"{source}\nassert {unused!r} not in sys.modules and not watcher.errors, watcher.errors\n"
        "print(*[finding.mistake for finding in watcher.findings()])",
        encoding="utf-8",
    )
    assert python("lesson.py", cwd=tmp_path).stdout.split() == [mistake]


def test_the_packed_watcher_follows_a_real_kernel_from_cell_to_cell(tmp_path):
    import nbclient
    from nbformat import v4

    cells = [
        f"exec({PACKED!r})\nwatcher = Watcher()\nwatcher.start()",
        OPENING,
        "epoch(model, train_loader, optimizer)",
        "%matplotlib inline\nepoch(model, test_loader, optimizer)",
        "accuracy(model, test_loader)",
        "print([(f.mistake, f.line) for f in watcher.findings()], watcher.errors)",
    ]
    notebook = v4.new_notebook(cells=[v4.new_code_cell(cell) for cell in cells])
    nbclient.execute(notebook, cwd=tmp_path, timeout=300)
    assert notebook.cells[-1].outputs[0].text == "[('fitted_on_test', 2)] []\n"


def test_the_names_of_rows_are_read_wherever_the_call_is_written():
    held_out = ["X_test", "testLoader", "valloader", "Xval", "x_valid", "holdout_set"]
    others = [
        "x_vals",
        "latest",
        "values",
        "invalid",
        "X_train",
        "X_train_val",
        "test_size",
        "contest",
    ]
    layouts = ["{}", "rows={}", "\n    {},\n", "'é', {}", "{}[:5]", "*[{}]"]
    frames = ["site = look({})", "if 1:\n  site = (\nlook({}))", "site, = [look({}) for _ in 'a']"]
    choose = random.Random(0).choice
    for _ in range(200):
        name = choose(held_out + others)
        source = choose(frames).format(choose(layouts).format(name))
        namespace = execute(source, {name: [], "look": lambda *_, **__: here()})
        assert bool(namespace["site"].held_out) == (name in held_out), source
