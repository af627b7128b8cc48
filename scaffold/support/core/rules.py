"""Reads and checks the value of a setting. A rule is the JSON Schema of one setting."""

import math
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

Rule = Mapping[str, Any]

TYPES = {bool: "boolean", int: "integer", float: "number", str: "string", list: "array"}
IN_WORDS = {
    "boolean": "true or false",
    "integer": "a whole number",
    "number": "a number",
    "string": "text in quotes",
    "array": "a list such as [64, 32]",
}
BOOLEANS = {"true": True, "yes": True, "false": False, "no": False}


def parse(text: str, like: Any) -> Any:
    """What a user typed, as a value like `like`. Text that is no such value stays text."""
    if isinstance(like, list):
        items = [item.strip() for item in text.strip("[] ").split(",") if item.strip()]
        return [parse(item, like[0] if like else 0) for item in items]
    if isinstance(like, bool):
        return BOOLEANS.get(text.lower(), text)
    if isinstance(like, int | float):
        for number in (type(like), float):
            with suppress(ValueError):
                return number(text)
    return text


def problem_with(value: Any, rule: Rule) -> str:
    """How the value breaks the rule, in words that can follow the setting's name, or nothing."""
    if "type" not in rule:
        return ""
    kind = TYPES.get(type(value))
    fits = kind == rule["type"] or (kind, rule["type"]) == ("integer", "number")
    if not fits or (kind == "number" and not math.isfinite(value)):
        return f"must be {IN_WORDS[rule['type']]}, not {value!r}."
    if "items" in rule:
        problems = (problem_with(item, rule["items"]) for item in value)
        return next((f"is a list, and each item {p}" for p in problems if p), "")
    if "enum" in rule and value not in rule["enum"]:
        return f"must be {' or '.join(map(repr, rule['enum']))}, not {value!r}."
    if "minimum" in rule and value < rule["minimum"]:
        return f"must be at least {rule['minimum']}, not {value}."
    if "maximum" in rule and value > rule["maximum"]:
        return f"must be at most {rule['maximum']}, not {value}."
    return ""


def unmet_condition(rule: Rule, values: Mapping[str, Any]) -> str:
    """For a setting that counts only when others have certain values, the first that has not."""
    conditions = rule.get("when", {}).items()
    return next((f"{key}={value}" for key, value in conditions if values.get(key) != value), "")
