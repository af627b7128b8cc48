"""The fields and options that a header declares, and the values that users give them."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

from scaffold.catalog.folder import Source
from scaffold.errors import ScaffoldError
from scaffold.support.core.rules import TYPES, parse, problem_with
from scaffold.support.core.spelling import suggest

KEYS = ("default", "choices", "help", "text", "min", "max", "section", "when", "open")


class Setting(NamedTuple):
    name: str
    default: Any
    choices: tuple[Any, ...] = ()
    help: str = ""
    text: bool = False
    """A field that stands between quotes, so that a value from --set is escaped."""
    min: float = -math.inf
    max: float = math.inf
    section: str = "train"
    """Its heading in a project's config.toml."""
    when: tuple[tuple[str, Any], ...] = ()
    """The values that other settings must have for this one to count."""
    open: bool = False
    """The project checks the value itself, so config.toml may go beyond the choices or the type."""

    def rule(self) -> dict[str, Any]:
        """The JSON Schema of its values."""
        is_list = isinstance(self.default, list)
        example = next(iter(self.default), "") if is_list else self.default
        rule: dict[str, Any] = {"type": TYPES[type(example)]}
        for key, bound in (("minimum", self.min), ("maximum", self.max)):
            if math.isfinite(bound) and not isinstance(example, str):
                rule[key] = bound
        if self.choices:
            rule["enum"] = self.choices
        if is_list:
            rule = {"type": "array", "items": rule}
        if self.when:
            rule["when"] = dict(self.when)
        return rule

    def parse(self, typed: str) -> Any:
        """Read what the user typed as a value of the default's type."""
        value = parse(typed, [""] if self.default == [] else self.default)
        if problem := problem_with(value, self.rule()):
            raise ScaffoldError(f"{self.name} {problem}")
        return value


def read_settings(source: Source, table: Any, *, fields: bool = False) -> dict[str, Setting]:
    """Read [fields] or [options]: each is a default, a list of choices or a table of KEYS."""
    if not isinstance(table, dict):
        heading = "fields" if fields else "options"
        raise source.error(f"write [{heading}], then one a line.", source.line_of(heading))
    settings = {}
    for name, spec in table.items():
        if not isinstance(spec, dict):
            spec = {"choices" if isinstance(spec, list) else "default": spec}
        if problem := _problem(name, spec, fields):
            raise source.error(f"{name} {problem}", source.line_of(name))
        choices = tuple(spec.get("choices", ()))
        default = spec["default"] if "default" in spec else choices[0]
        if fields:
            default, choices = str(default), tuple(map(str, choices))
        if choices:  # editors offer the first choice, so the default goes there
            choices = (default, *(choice for choice in choices if choice != default))
        when = tuple(spec.get("when", {}).items())
        keywords = {**spec, "default": default, "choices": choices, "when": when}
        settings[name] = Setting(name, **keywords)
    return settings


def _problem(name: str, spec: dict[str, Any], field: bool) -> str:
    if not name.isidentifier() or name == "use":
        return "cannot be a name here; use letters, digits and _."
    if unknown := sorted(spec.keys() - KEYS):
        return f"has the unknown key {unknown[0]!r}. {suggest(unknown[0], KEYS)}"
    choices = spec.get("choices", [])
    if not isinstance(choices, list) or not (choices or "default" in spec):
        return "needs a default or a list of choices."
    if not all(isinstance(spec.get(bound, 0), int | float) for bound in ("min", "max")):
        return "needs numbers for min and max."
    if not isinstance(spec.get("when", {}), dict):
        return "needs a table for when, such as { epochs = 0 }."
    default = spec.get("default", 0)
    values = [*choices, *(default if isinstance(default, list) and not field else [default])]
    if not all(isinstance(value, str | int | float) for value in values):
        return "takes text, a number, true or false."
    if any("\0" in str(value) or (field and not str(value).isprintable()) for value in values):
        return "must be one line of printable text."
    return ""


def parse_values(settings: Mapping[str, Setting], typed: Mapping[str, str]) -> dict[str, Any]:
    """Check `--set` pairs against the settings, and give each value its type."""
    for name in typed:
        if name not in settings:
            raise ScaffoldError(f"There is no setting {name!r}. {suggest(name, settings)}")
    return {name: settings[name].parse(value) for name, value in typed.items()}
