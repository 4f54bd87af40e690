"""The templates of pages, the scripts within them, and the policy that lets a page run those and no others."""

import base64
import hashlib

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup


def templates_of(package: str) -> Environment:
    """A package's own templates, which may include the report's."""
    loader = ChoiceLoader([PackageLoader(package), PackageLoader("chickensim.report")])
    return Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)


def script_of(templates: Environment, *files: str) -> Markup:
    """These files as one script, with a scope of its own."""
    assert templates.loader
    code = "".join(templates.loader.get_source(templates, file)[0] for file in files)
    return Markup(f'(() => {{\n"use strict";\n{code}}})();')


def content_policy(*scripts: str) -> str:
    """A Content-Security-Policy under which a page loads nothing."""
    digests = (base64.b64encode(hashlib.sha256(script.encode()).digest()).decode() for script in scripts)
    allowed = " ".join(f"'sha256-{digest}'" for digest in digests)
    return f"default-src 'none'; style-src 'unsafe-inline'; img-src data:; script-src {allowed}"
