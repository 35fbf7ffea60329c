import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict

import click

from blackwell_build.findings import Finding, has_error, root_cause_first

SCHEMA = 1


def print_json(findings: Sequence[Finding], keys: Mapping[str, object], *, ok: bool | None = None) -> None:
    document = {
        "schema": SCHEMA,
        "ok": not has_error(findings) if ok is None else ok,
        "findings": [asdict(finding) for finding in root_cause_first(findings)],
        **keys,
    }
    # The same JSON, spelled so that a CI runner finds no ##[command] in it.
    click.echo(json.dumps(document, indent=2).replace("##", "#\\u0023"))
