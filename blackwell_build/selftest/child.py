"""The process that launches kernels: `python -m blackwell_build.selftest.child LIBRARY DEVICE FAMILY...`.

It writes one JSON record a line as it goes, so that a crash still leaves the checks made before it.
"""

import json
import sys
from dataclasses import asdict

from blackwell_build.ops.library import KernelError, Library
from blackwell_build.selftest import checks


def _write(**record: object) -> None:
    sys.stdout.write(json.dumps(record) + "\n")
    sys.stdout.flush()


def main(library_file: str, ordinal: str, *families: str) -> None:
    library = Library(library_file)
    try:
        device = library.describe_device(int(ordinal))
        _write(device=device.name.decode(), compute_capability=f"{device.major}.{device.minor}")
        library.call("bwk_set_device", int(ordinal))
        for family in families:
            for check in checks.run(library, family):
                _write(check=asdict(check))
    except KernelError as error:
        _write(problem="; ".join([str(error), *getattr(error, "__notes__", [])]), cuda_error=error.cuda_error)
    else:
        _write(finished=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
