"""Reads config.toml and the flags, and names a mistake in them before it can spoil a run."""

import argparse
import json
import re
import tomllib
from collections.abc import Iterable
from functools import partial
from typing import Any

from . import PROJECT
from .core.errors import InputError
from .core.rules import parse, problem_with, unmet_condition
from .core.spelling import closest, suggest

__all__ = ["Config"]


class MissingSetting(InputError, AttributeError):
    """The code reads a setting that config.toml lacks."""


class Config:
    """The settings, as config.lr or config.epochs. `sections` holds them under their headings."""

    sections: dict[str, dict[str, Any]]
    tables: list[str]  # the headings whose keys are not settings, such as [columns]
    names_read: set[str]

    def __init__(self, sections: dict[str, dict[str, Any]], tables: Iterable[str]) -> None:
        vars(self).update(sections=sections, tables=list(tables), names_read=set())

    def values(self) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for heading, section in self.sections.items():
            if heading not in self.tables:
                found.update(section)
        return found

    def __getattr__(self, name: str) -> Any:
        if "sections" not in vars(self):  # while it is being copied or unpickled
            raise AttributeError(name)
        if name not in self.values():
            raise MissingSetting(f"config.toml has no setting {name}. Add it under [train].")
        self.names_read.add(name)
        return self.values()[name]

    def __setattr__(self, name: str, value: Any) -> None:
        """A change goes into `sections`, so that the run records the value that it used."""
        homes = [h for h, keys in self.sections.items() if name in keys and h not in self.tables]
        self.sections.setdefault(homes[0] if homes else "train", {})[name] = value


class Settings:
    """config.toml, with the rules for its values from config.schema.json."""

    def __init__(self, code: dict[str, bytes]) -> None:
        self.schema = json.loads((PROJECT / "config.schema.json").read_bytes())["properties"]
        try:
            sections = tomllib.loads((PROJECT / "config.toml").read_text(encoding="utf-8-sig"))
        except (OSError, ValueError) as error:
            raise InputError(f"config.toml has a mistake: {error}.") from None
        self.rules: dict[str, dict[str, Any]] = {}
        self.homes: dict[str, str] = {}
        for heading, content in self.schema.items():
            for name, rule in content.get("properties", {}).items():
                self.rules[name] = rule
                self.homes[name] = heading
        tables = [heading for heading in self.schema if heading not in self.homes.values()]
        self.config = Config(sections, tables)
        self.flags: dict[str, Any] = {}
        self.in_force: list[str] = []  # the settings that should have an effect on this run
        self.check_headings()
        yours = [name for name in code if name.endswith(".py") and not name.startswith("support/")]
        self.check_keys(b"".join(code[name] for name in yours))

    def check_headings(self) -> None:
        seen = set()
        for heading, section in self.config.sections.items():
            if not isinstance(section, dict):
                raise mistake(f"{heading} must stand below a heading such as [train].")
            if heading not in self.schema:
                advice = suggest(heading, self.schema, "Put your own keys under [train].")
                raise mistake(f"there is no section [{heading}]. {advice}")
            if heading in self.config.tables:
                continue
            for name in section:
                home = self.homes.get(name, heading)
                if home != heading:
                    raise mistake(f"{name} stands under [{heading}]. It belongs under [{home}].")
                if name in seen:
                    raise mistake(f"{name} stands under two headings. Keep one.")
                seen.add(name)

    def check_keys(self, code: bytes) -> None:
        """A key that your code never even mentions is a slip. Other idle keys show in the run."""
        for name, value in self.config.values().items():
            if problem := problem_with(value, self.rules.get(name, {})):
                raise mistake(f"{name} {problem}")
            mentioned = re.search(rb"""[."']%b\b""" % re.escape(name.encode()), code)
            if name not in self.rules and not mentioned:
                advice = f"Read it in the code as config.{name}, or remove it."
                if meant := closest(name, self.rules.keys() - self.config.values().keys()):
                    advice = f"Did you mean {meant!r}?"
                raise mistake(f"nothing reads the setting {name}. {advice}")

    def parse(self, parser: argparse.ArgumentParser) -> argparse.Namespace:
        """Add a flag for each setting, and read the command line."""
        group = parser.add_argument_group("settings, which override config.toml")
        taken = vars(parser.parse_args([]))
        settings = self.config.values()
        for name, value in settings.items():
            if name in taken:
                raise mistake(f"{flag_of(name)} is a flag already, so {name} cannot be a setting.")
            about = self.rules.get(name, {}).get("description", "")
            keywords: dict[str, Any] = {"metavar": "VALUE", "type": partial(parse, like=value)}
            if isinstance(value, bool):
                keywords = {"action": argparse.BooleanOptionalAction}
            group.add_argument(
                flag_of(name),
                dest=name,
                default=argparse.SUPPRESS,
                help=f"{about} Now: {value}".replace("%", "%%"),
                **keywords,
            )
        args = parser.parse_args()
        self.flags = {name: value for name, value in vars(args).items() if name in settings}
        return args

    def apply(self, past_flags: dict[str, Any]) -> None:
        """Lay the flags of a run that is continued, and then today's, over the settings."""
        for name, value in (past_flags | self.flags).items():
            is_number = type(self.config.values().get(name)) in (int, float)
            rule = self.rules.get(name, {"type": "number"} if is_number else {})
            if problem := problem_with(value, rule):
                raise InputError(f"{flag_of(name)} {problem}")
            setattr(self.config, name, value)
        values = self.config.values()
        for name in values:
            needed = unmet_condition(self.rules.get(name, {}), values)
            if needed and name in self.flags:
                raise InputError(f"{flag_of(name)} would have no effect without {needed}.")
            if not needed:
                self.in_force.append(name)

    def unread(self) -> list[str]:
        return [name for name in self.in_force if name not in self.config.names_read]

    def refuse_idle_flags(self) -> None:
        """Call it once the model has begun to learn. Your own settings may be read later still."""
        for name in self.unread():
            if name in self.flags and name in self.rules:
                reason = f"no code reads config.{name}"
                raise InputError(f"{flag_of(name)} would have no effect, because {reason}.")


def flag_of(name: str) -> str:
    return "--" + name.replace("_", "-")


def mistake(message: str) -> InputError:
    return InputError(f"config.toml: {message}")
