import os
import subprocess
import sys

from support.tools import GB10, cli_environment

_LOOK_IN = """
import sys
from blackwell_build.probe.gpus import driver_api, nvml, sighting
sighting.WSL_LIBRARIES = sys.argv[1]
print(*(source.look().gpus[0].name for source in (nvml, driver_api)), sep=";")
"""


def test_wsls_libraries_are_found_off_the_search_path(pretend):
    environment = pretend(GB10)
    folder = os.fspath(environment.pop("LD_LIBRARY_PATH"))
    done = subprocess.run(
        [sys.executable, "-c", _LOOK_IN, folder],
        env=cli_environment(environment),
        capture_output=True,
        text=True,
    )
    assert done.stdout == "NVIDIA GB10;NVIDIA GB10\n", done.stderr
