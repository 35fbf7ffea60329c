"""`detect` as text that can be pasted in public."""

import getpass
import os
import platform
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from importlib.metadata import PackageNotFoundError, version

from blackwell_build.findings import Finding
from blackwell_build.report.markdown import to_markdown
from blackwell_build.report.summary import Summary


def bug_report(summary: Summary, findings: Sequence[Finding]) -> str:
    title = "blackwell-build"
    with suppress(PackageNotFoundError):
        title += f" {version(title)}"
    system = " ".join(filter(None, [platform.system(), platform.machine(), *platform.libc_ver()]))
    facts = [*summary.facts, ("System", f"{system}, Python {platform.python_version()}")]
    return to_markdown(
        title,
        replace(summary, facts=[(label, _anonymous(value)) for label, value in facts]),
        [replace(each, message=_anonymous(each.message), fix=_anonymous(each.fix)) for each in findings],
    )


def _anonymous(text: str) -> str:
    home = os.path.expanduser("~").rstrip("/\\")  # noqa: PTH111 (pathlib's raises when there is no home)
    if len(home) > 1:
        text = re.sub(rf"(?<![\w.-]){re.escape(home)}(?![\w.-])", "~", text)
    with suppress(KeyError, OSError):
        text = re.sub(rf"(?i)(?<![^\W_]){re.escape(getpass.getuser())}(?![^\W_])", "USER", text)
    return re.sub(r"\b(GPU|MIG)-[0-9a-fA-F][0-9a-fA-F-]*", r"\1-UUID", text)
