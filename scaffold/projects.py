"""A project template becomes {relative path: content}."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from scaffold import __version__
from scaffold.catalog import Catalog, Entry, Folder, Setting, parse_values
from scaffold.catalog.overrides import refuse_idle_overrides
from scaffold.catalog.parts import PART_MANIFEST, Recipe, make_recipe, settings_of
from scaffold.editors import vscode
from scaffold.errors import ScaffoldError
from scaffold.output import Files
from scaffold.record import RECORD, Record, originals
from scaffold.render import Renderer
from scaffold.render.imports import split_imports
from scaffold.support.core.rules import unmet_condition

MAX_BYTES = 50_000_000


class Data(NamedTuple):
    """What a project trains on."""

    kind: str = "none"
    config: Mapping[str, Mapping[str, Any]] = {}
    """Tables for config.toml."""
    files: Files = {}
    """What the project needs besides its template, such as a copy of the table."""
    answers: Mapping[str, Any] = {}
    """The flags that the user gave, to record under [tool.scaffold]."""
    dependencies: tuple[str, ...] = ()
    """Libraries that only this file's format needs."""


def render_project(
    catalog: Catalog, entry: Entry, name: str, data: Data, typed: Mapping[str, str]
) -> Files:
    recipe = _recipe(catalog, entry, data)
    refuse_idle_overrides(catalog, recipe)
    options = recipe.options()
    for key in typed:
        if key not in options and key in settings_of(catalog, entry):
            raise ScaffoldError(f"{key} would have no effect with this data. Leave it out.")
    given = parse_values(options, typed)
    values = {key: option.default for key, option in options.items()} | given
    for key in given:
        if needed := unmet_condition(options[key].rule(), values):
            raise ScaffoldError(f"{key} would have no effect. Add --set {needed}, or leave it out.")
    dependencies = sorted({*recipe.names("dependencies"), *data.dependencies})
    sections = _sections(recipe, values, data)
    project = re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-") or entry.name
    context = {
        "config_sections": sections,
        "config_help": _help(recipe),
        "config_schema": json.dumps(_schema(recipe, sections), indent=2),
        "readme": recipe.mapping("readme"),
        "inserts": recipe.mapping("inserts"),
        "file_jobs": recipe.mapping("files"),
        **values,
        "project": project,
        "template": entry.name,
        "version": __version__,
        "parts": recipe.parts,
        "task": recipe.task,
        "data_kind": data.kind,
        "data_config": data.config,
        "dependencies": dependencies,
        "packages": [re.split(r"[^\w.-]", line)[0] for line in dependencies if ";" not in line],
        "answers": {**data.answers, **given},
    }
    renderer = Renderer(catalog)
    files = _render_files(renderer, entry, recipe, context)
    groups = recipe.names("snippets")
    if blocks := [block.name for block in catalog.entries("block") if block.group in groups]:
        files[f".vscode/{vscode.FILE_NAME}"] = vscode.blocks_file(catalog, blocks)
    record = Record(
        version=__version__,
        template=entry.name,
        own_templates=catalog.own is not None,
        project=project,
        data={key: value for key, value in data._asdict().items() if key != "files"},
        settings=dict(typed),
        files=originals(files),
    )
    return files | {RECORD: record.to_bytes()} | data.files


def usable_settings(
    catalog: Catalog, entry: Entry, data: Data, typed: Mapping[str, str]
) -> dict[str, str]:
    """Of the --set values that an earlier template took, those that today's takes too."""
    options = _recipe(catalog, entry, data).options()
    defaults = {key: option.default for key, option in options.items()}
    given: dict[str, Any] = {}
    for key, text in typed.items():
        with suppress(ScaffoldError):
            given |= parse_values(options, {key: text})
    while idle := [key for key in given if unmet_condition(options[key].rule(), defaults | given)]:
        del given[idle[0]]
    return {key: typed[key] for key in given}


def _recipe(catalog: Catalog, entry: Entry, data: Data) -> Recipe:
    return make_recipe(catalog, entry, data.kind, data.config.get("data", {}).get("task", ""))


def _sections(recipe: Recipe, values: Mapping[str, Any], data: Data) -> dict[str, dict[str, Any]]:
    """The content of config.toml: the options, then what the parts and the data bring along."""
    sections: dict[str, dict[str, Any]] = {}
    for name, option in recipe.options().items():
        sections.setdefault(option.section, {})[name] = values[name]
    for name, table in data.config.items():
        filled = {key: value for key, value in table.items() if value is not None}
        sections[name] = sections.get(name, {}) | filled
    for name, section in recipe.mapping("sections").items():
        sections[name] = section.get("values", {}) | sections.get(name, {})
    return sections


def _declared(recipe: Recipe) -> dict[str, Setting]:
    return recipe.settings("options") | recipe.settings("keys")


def _help(recipe: Recipe) -> dict[str, dict[str, str]]:
    """The comments of config.toml, by section and key. A section's own is under the key ""."""
    comments = {name: {"": s.get("help", "")} for name, s in recipe.mapping("sections").items()}
    for name, setting in _declared(recipe).items():
        comments.setdefault(setting.section, {})[name] = " ".join(setting.help.split())
    return comments


def _schema(recipe: Recipe, sections: Mapping[str, Any]) -> dict[str, Any]:
    """A JSON Schema of config.toml. The project checks its settings by it, and so can an editor."""
    headings: dict[str, Any] = {name: {"type": "object"} for name in sections}
    for name, setting in _declared(recipe).items():
        heading = headings.setdefault(setting.section, {"type": "object"})
        heading.setdefault("properties", {})[name] = _rule(setting)
    return {"type": "object", "properties": headings, "additionalProperties": False}


def _rule(setting: Setting) -> dict[str, Any]:
    """The project itself checks an open setting, so its choices are only examples."""
    rule = setting.rule()
    if setting.open:
        rule = {"type": rule["type"], "examples": setting.choices} if setting.choices else {}
    return {"description": setting.help, **rule}


def _render_files(
    renderer: Renderer, entry: Entry, recipe: Recipe, context: Mapping[str, Any]
) -> Files:
    """Each part's files, then the project's own. A later file replaces an earlier one."""
    versions: dict[str, list[tuple[Folder, Path]]] = {}
    for folder, top in recipe.folders:
        for path in folder.walk(top):
            if path not in (entry.path, top / PART_MANIFEST):
                relative = path.relative_to(top).as_posix().removesuffix(".jinja")
                versions.setdefault(relative, []).append((folder, path))
    files, size = Files(recipe.shipped()), 0
    for relative, [*earlier, (folder, path)] in versions.items():
        if path.suffix == ".jinja":
            names = {"replaced": _code_below_imports(earlier), **context}
            files[relative] = text = renderer.file(folder.read(path), names)
            size += len(text)
        else:
            files[relative] = path
            size += path.stat().st_size
        if size > MAX_BYTES:
            raise ScaffoldError(f"{entry.name} grows past {MAX_BYTES:,} bytes at {path}.")
    return files


def _code_below_imports(earlier: list[tuple[Folder, Path]]) -> str:
    """The plain Python file that a template replaces, so that it can extend it instead."""
    plain = [folder.read(path).text for folder, path in earlier if path.suffix == ".py"]
    if not plain:
        return ""
    return split_imports(re.sub(r'\A""".*?"""\n', "", plain[-1], flags=re.DOTALL))[1]
