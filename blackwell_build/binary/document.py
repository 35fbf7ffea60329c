"""An inspection as the keys of its JSON object."""

from collections import Counter
from collections.abc import Sequence

from blackwell_build.arch import Image
from blackwell_build.arch.releases import dotted
from blackwell_build.binary.inspection import Inspection, Verdicts
from blackwell_build.binary.model import Binary, count_images, count_others
from blackwell_build.binary.reasons import reason


def as_json(inspection: Inspection, source: str) -> dict[str, object]:
    verdicts = _verdicts_json(inspection.verdicts)
    if inspection.instructions:
        for verdict, found in zip(verdicts, inspection.instructions.values(), strict=True):
            verdict["instructions"] = dict(found.machine_code.most_common())
            verdict["fp4"] = bool(found.fp4)
            verdict["fp4_in_ptx"] = bool(found.fp4_in_ptx)
    files = [
        {
            "path": file.binary.name,
            "format": file.binary.format,
            "toolkit": dotted(file.binary.toolkit) or None,
            "libcudart": file.binary.runtime,
            **_contents_json([file.binary]),
            "verdicts": _verdicts_json(file.verdicts),
        }
        for file in inspection.files
    ]
    return {**_contents_json(inspection.binaries), "verdicts": verdicts, "gpus_from": source, "files": files}


def _contents_json(binaries: Sequence[Binary]) -> dict[str, object]:
    def rows(images: Counter[Image]) -> list[dict[str, object]]:
        return [{"target": str(i.target), "kind": i.kind, "count": n} for i, n in sorted(images.items())]

    return {
        "images": rows(count_images(binaries)),
        "link_inputs": rows(count_images(binaries, superseded=True)),
        "other_code": dict(count_others(binaries)),
    }


def _verdicts_json(verdicts: Verdicts) -> list[dict[str, object]]:
    return [
        {
            "gpu": str(device.gpu),
            "verdict": verdict.word,
            "reason": reason(verdict, device),
            "driver": str(device.driver) if device.driver else None,
            "modules": {
                "native": verdict.native,
                "jit": verdict.jit,
                "missing": verdict.missing,
                "for_other_gpus": verdict.excused,
            },
        }
        for device, verdict in verdicts.items()
    ]
