"""Reads the GPU code in built files, and judges where it runs. Nothing is ever loaded or run."""

from collections import Counter
from pathlib import Path

from blackwell_build.arch import Image
from blackwell_build.binary.model import count_images
from blackwell_build.binary.survey import survey_or_fail


def images(path: Path) -> Counter[Image]:
    """Every image in a file, wheel or folder, with its true suffix."""
    return count_images(survey_or_fail(path))
