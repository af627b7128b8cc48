"""Turns a template into text and fields. The only importer of jinja2."""

from scaffold.render.literals import python_literal, toml_document, toml_literal
from scaffold.render.renderer import Renderer
from scaffold.render.snippet import Snippet

__all__ = ["Renderer", "Snippet", "python_literal", "toml_document", "toml_literal"]
