import io
from pathlib import Path

import pytest

from blackwell_build.explain import explain_log


@pytest.fixture(scope="session")
def explain():
    def findings_of(log, machine=None, **options):
        return explain_log(io.BytesIO(log if isinstance(log, bytes) else log.encode()), machine, **options)

    return findings_of


@pytest.fixture(scope="session")
def sample():
    return lambda name: (Path(__file__).parent / "logs" / f"{name}.log").read_text()
