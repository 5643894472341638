"""HTML pages from the templates of this package."""

from jinja2 import Environment, PackageLoader, StrictUndefined

_TEMPLATES = Environment(
    loader=PackageLoader("confoundry"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)


def render(template: str, **context: object) -> str:
    """Fill a template. Every value is escaped unless the template marks it `safe`."""
    return _TEMPLATES.get_template(template).render(**context)
