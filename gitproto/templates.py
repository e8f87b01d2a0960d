"""Fills the templates that a package keeps as data files."""

from functools import cache

import jinja2


def render(package: str, name: str, **values: object) -> str:
    """In an .html template every value is escaped."""
    return _environment(package).get_template(name).render(values)


@cache
def _environment(package: str) -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.PackageLoader(package, "."),
        autoescape=jinja2.select_autoescape(["html"]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
