"""Prints what a driver library says. Runs alone, on the standard library only."""

import ctypes
import json
import sys

_CAPABILITY_ATTRIBUTES = (75, 76)


def _describe(cuda: ctypes.CDLL, ordinal: int) -> tuple[str, int, int, str, str]:
    device, major, minor = ctypes.c_int(), ctypes.c_int(), ctypes.c_int()
    name, uuid, bus = (ctypes.create_string_buffer(size) for size in (256, 16, 32))
    if cuda.cuDeviceGet(ctypes.byref(device), ordinal) == 0:
        for value, attribute in zip((major, minor), _CAPABILITY_ATTRIBUTES, strict=True):
            cuda.cuDeviceGetAttribute(ctypes.byref(value), attribute, device)
        for function, arguments in (
            ("cuDeviceGetName", (name, len(name))),
            ("cuDeviceGetUuid", (uuid,)),
            ("cuDeviceGetPCIBusId", (bus, len(bus))),
        ):
            if hasattr(cuda, function):
                getattr(cuda, function)(*arguments, device)
    digits = uuid.raw.hex()
    dashed = "-".join((digits[:8], digits[8:12], digits[12:16], digits[16:20], digits[20:]))
    label = name.value.decode(errors="replace") or f"GPU {ordinal}"
    return label, major.value, minor.value, f"GPU-{dashed}" if any(uuid.raw) else "", bus.value.decode()


def _report(cuda: ctypes.CDLL) -> None:
    version, count = ctypes.c_int(), ctypes.c_int()
    cuda.cuDriverGetVersion(ctypes.byref(version))
    failure = cuda.cuInit(0) or cuda.cuDeviceGetCount(ctypes.byref(count))
    gpus = [_describe(cuda, ordinal) for ordinal in range(count.value)]
    print(json.dumps({"cuda": version.value, "error": failure, "gpus": gpus}))


if __name__ == "__main__":
    _report(ctypes.CDLL(sys.argv[1]))
