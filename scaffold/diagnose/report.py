"""A diagnosis in words."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from scaffold.catalog import Catalog
from scaffold.diagnose.launch import Diagnosis
from scaffold.errors import ScaffoldError
from scaffold.lessonkit.watcher import Finding
from scaffold.support.core.spelling import suggest
from scaffold.translations import Words, translations

Texts = dict[str, dict[str, str]]
SNIPPETS = {
    "no_zero_grad": "torch_train",
    "zero_grad_once": "torch_train",
    "zero_grad_too_late": "torch_train",
    "step_before_backward": "torch_train",
    "no_backward": "torch_train",
    "no_step": "torch_train",
    "outside_loop": "torch_train",
    "graph_cut": "torch_train",
    "other_parameters": "torch_adam",
    "optimizer_in_loop": "torch_script",
    "layers_not_optimized": "torch_freeze",
    "layers_in_list": "torch_mlp",
    "layer_in_forward": "torch_mlp",
    "softmax_before_loss": "torch_train",
    "sigmoid_before_loss": "torch_train_binary",
    "activation_on_scores": "torch_mlp",
    "nll_without_log": "torch_train",
    "shape_mismatch": "torch_train_regression",
    "no_eval": "torch_eval",
    "dropout_always_on": "torch_mlp",
    "trains_in_eval_mode": "torch_train",
    "scheduler_not_stepped": "torch_scheduler",
    "rate_vanishes": "torch_scheduler",
    "sorted_batches": "torch_loaders",
    "reshape_for_permute": "torch_lstm",
    "nan_loss": "torch_standardize",
    "fitted_on_test": "sklearn_fit",
    "fitted_on_all": "sklearn_fit",
    "scaled_before_split": "sklearn_pipeline",
    "scaler_refitted": "sklearn_scale",
    "not_transformed": "sklearn_pipeline",
    "oversampled_before_split": "sklearn_stratify",
    "split_in_order": "sklearn_stratify",
    "units_differ": "sklearn_metrics",
    "classes_for_scores": "sklearn_plot_roc",
    "r2_swapped": "sklearn_metrics",
    "metric_swapped": "sklearn_classification_metrics",
    "target_in_features": "sklearn_csv",
    "scored_on_training": "sklearn_cross_validate",
    "no_better_than_majority": "sklearn_baseline",
}
"""For each mistake, the snippet that shows it done right."""
SNIPPETS_BY_EVIDENCE = {"trained_on_test": "torch_split", "steps_in_validation": "torch_eval"}


def load_words(catalog: Catalog, lang: str) -> Texts:
    """Every text of parts/watcher, checked before the file runs. English fills any gap."""
    translated = translations(catalog, ["watcher"], lang)
    if not translated:
        known = {path.stem for folder, top in catalog.part("watcher") for path in folder.walk(top)}
        raise ScaffoldError(f"There is no text in {lang!r}. {suggest(lang, sorted(known))}")
    english = translations(catalog, ["watcher"], "en")
    for source in (*english, *translated):
        for key, value in source.toml().items():
            if not isinstance(value, dict):
                raise source.error(f"write {key} under a heading.", source.line_of(key))
    words = Words([*english, *translated])
    texts: Texts = {}
    for heading, table in english[0].toml().items():
        texts[heading] = {
            key: words.pattern(f"{heading}.{key}", re.findall(r"\{(\w+)\}", text))
            for key, text in table.items()
        }
    return texts


class Report:
    def __init__(self, diagnosis: Diagnosis, file: Path, words: Texts) -> None:
        self._diagnosis, self._file, self._words = diagnosis, file, words
        self._findings = sorted(diagnosis.findings, key=lambda f: (_cell(f) or 0, f.file, f.line))

    def records(self) -> list[dict[str, Any]]:
        records = []
        for found in self._findings:
            opening = [self._say("in_cell", cell=_cell(found))] if _cell(found) else []
            message = " ".join([*opening, found.message(self._words), self._snippet(found)])
            file = self._name(found)
            records.append(
                {"mistake": found.mistake, "file": file, "line": found.line, "message": message}
            )
        return records

    def paragraphs(self) -> Iterator[tuple[str, list[str]]]:
        """For each finding a heading, and then the evidence, the reason and the snippet."""
        for found in self._findings:
            key, file = "cell" if _cell(found) else "place", self._name(found)
            place = self._say(key, file=file, cell=_cell(found), line=found.line)
            evidence = self._words["evidence"][found.evidence].format(**found.values)
            reason = self._words["mistakes"][found.mistake]
            yield f"{place}: {found.mistake}", [evidence, reason, self._snippet(found)]

    def closing(self) -> Iterator[str]:
        diagnosis = self._diagnosis
        if diagnosis.ending != "finished":
            yield self._say(diagnosis.ending, steps=diagnosis.steps, status=diagnosis.status)
        if diagnosis.errors:
            yield self._say("unwatched", error=diagnosis.errors[0].strip().splitlines()[-1])
        if diagnosis.findings:
            yield self._say("found", count=len(diagnosis.findings))
        elif diagnosis.trained:
            yield self._say("clean")
        elif diagnosis.ending == "finished":
            yield self._say("nothing_trained")

    def _snippet(self, found: Finding) -> str:
        name = SNIPPETS_BY_EVIDENCE.get(found.evidence, SNIPPETS[found.mistake])
        return self._say("snippet", name=name)

    def _name(self, found: Finding) -> str:
        """The file as the user would type it."""
        path = Path(found.file)
        if _cell(found) or path.resolve() == self._file.resolve():
            return str(self._file)
        return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)

    def _say(self, key: str, **values: Any) -> str:
        return self._words["diagnosis"][key].format(**values)


def _cell(found: Finding) -> int | None:
    named = re.fullmatch(r"<cell (\d+)>", found.file)
    return int(named[1]) if named else None
