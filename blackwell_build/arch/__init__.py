"""The pure model: compute capabilities, compile targets, and which code runs on which GPU."""

from blackwell_build.arch.compatibility import Support, loads_on, support
from blackwell_build.arch.targets import Capability, Image, Kind, Target, ptx, sass

__all__ = ["Capability", "Image", "Kind", "Support", "Target", "loads_on", "ptx", "sass", "support"]
