"""An inspection for the terminal: the verdict first, then its evidence."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import takewhile
from pathlib import PurePath

from blackwell_build.arch import Image, Kind
from blackwell_build.arch.releases import dotted
from blackwell_build.binary.inspection import Inspection, JudgedFile, Verdicts
from blackwell_build.binary.loading import Device
from blackwell_build.binary.model import Binary, count_images, count_others
from blackwell_build.binary.reasons import counted, described, listed, reason
from blackwell_build.binary.verdicts import WORST_FIRST, Word
from blackwell_build.report.findings import echo
from blackwell_build.report.terminal import console, print_table, print_verdict, text

_STYLES: dict[Word, str] = {"native": "green", "jit": "yellow", "partial": "yellow", "none": "red"}
_HEADLINES: dict[Word, str] = {
    "native": "{name} has machine code for {gpus}.",
    "jit": "{name} depends on the driver's compiler on {gpus}.",
    "partial": "Only part of {name} loads on {gpus}.",
    "none": "{name} does not run on {gpus}.",
}
_MOST_FILES = 20
_MOST_MNEMONICS = 4


def show(inspection: Inspection, source: str) -> None:
    if not any(subject.has_code for subject in inspection.subjects):
        return  # The findings say why.
    _show_headline(inspection)
    echo()
    print_table(
        ("GPU", "Verdict", "Why"),
        (
            (_label(device, inspection), text(verdict.word, _STYLES[verdict.word]), reason(verdict, device))
            for device, verdict in inspection.verdicts.items()
        ),
    )
    if inspection.instructions:
        echo()
        print_table(("GPU", "FP4", "Tensor-core instructions"), _instruction_rows(inspection))
    if len(inspection.files) > 1:
        echo()
        _show_files(inspection.files)
    echo()
    print_table(("Code", "Targets (images)"), _content_rows(inspection.binaries))
    echo()
    for line in _footnotes(inspection, source):
        console().print(text(line, "dim"))


def _footnotes(inspection: Inspection, source: str) -> Iterator[str]:
    toolkits = listed(map(dotted, sorted(binary.toolkit for binary in inspection.binaries if binary.toolkit)))
    runtimes = listed(sorted(binary.runtime for binary in inspection.binaries if binary.runtime))
    if toolkits or runtimes:
        sentences = (toolkits and f"Built with CUDA {toolkits}.", runtimes and f"Needs libcudart {runtimes}.")
        yield " ".join(filter(None, sentences))
    drivers = listed(device.driver for device in inspection.verdicts if device.driver)
    yield f"GPUs from {source}; {f'driver {drivers}' if drivers else 'no driver checked'}."


def _label(device: Device, inspection: Inspection) -> str:
    has_twin = sum(other.gpu == device.gpu for other in inspection.verdicts) > 1
    driver = device.driver
    return f"{device.gpu} ({driver.version or driver})" if has_twin and driver else str(device.gpu)


def _by_word(verdicts: Verdicts) -> dict[Word, str]:
    """The GPUs that got each verdict, worst first."""
    gpus = {word: [d.gpu for d, verdict in verdicts.items() if verdict.word == word] for word in WORST_FIRST}
    return {word: listed(each) for word, each in gpus.items() if each}


def _show_headline(inspection: Inspection) -> None:
    if inspection.unreadable:
        count = counted(len(inspection.unreadable), "file")
        print_verdict("incomplete", "red", f"{count} could not be read; the verdicts are for the rest.")
        return
    word, gpus = next(iter(_by_word(inspection.verdicts).items()))
    first, *others = inspection.subjects
    name = f"this set of {len(others) + 1} inputs" if others else PurePath(first.name).name or first.name
    headline = _HEADLINES[word].format(name=name, gpus=gpus)
    print_verdict(word, _STYLES[word], headline[0].upper() + headline[1:] if others else headline)


def _instruction_rows(inspection: Inspection) -> Iterator[tuple[str, str, str]]:
    for device, found in (inspection.instructions or {}).items():
        if inspection.verdicts[device].word == "none":
            yield _label(device, inspection), "-", "No code loads."
            continue
        answer = "no" if device.has_fp4_tensor_cores else "n/a"
        answer = "yes" if found.fp4 else "in PTX" if found.fp4_in_ptx else answer
        names = list(dict.fromkeys([*found.fp4, *dict(found.machine_code.most_common())]))
        lines = [f"{name} x {found.machine_code[name]:,}" for name in names[:_MOST_MNEMONICS]]
        if len(names) > _MOST_MNEMONICS:
            lines.append(f"and {len(names) - _MOST_MNEMONICS} more (see --json)")
        yield _label(device, inspection), answer, "\n".join(lines) or "None in machine code."


def _shared_folders(names: list[str]) -> str:
    """The folders, and perhaps the wheel, that all the names start with."""
    levels = zip(*(re.split(r"(?<=[/\\!])", name)[:-1] for name in names), strict=False)
    return "".join(level[0] for level in takewhile(lambda level: len(set(level)) == 1, levels))


def _show_files(files: list[JudgedFile]) -> None:
    with_code = [(file, _by_word(file.verdicts)) for file in files if file.binary.has_code]
    with_code.sort(key=lambda pair: WORST_FIRST.index(next(iter(pair[1]))))
    cut = len(_shared_folders([file.binary.name for file in files]))
    rows = []
    for file, words in with_code[:_MOST_FILES]:
        *worse, best = words
        summary = "; ".join(
            [*(f"{word} on {words[word]}" for word in worse), f"else {best}" if worse else best]
        )
        rows.append((text(file.binary.name[cut:]), text(summary, _STYLES[next(iter(words))])))
    if len(with_code) > _MOST_FILES:
        rows.append((text(f"and {len(with_code) - _MOST_FILES:,} more (see --json)", "dim"), text("")))
    print_table(("File", "Verdict"), rows)


def _targets(images: Counter[Image], kind: Kind) -> str:
    """Such as "80, 90 (475 each); 90a (4)"."""
    by_count: defaultdict[int, list[str]] = defaultdict(list)
    for image, count in sorted(images.items()):
        if image.kind == kind:
            by_count[count].append(str(image.target))
    if set(by_count) == {1}:
        return ", ".join(by_count[1])
    return "; ".join(
        f"{', '.join(targets)} ({count:,}{' each' if len(targets) > 1 else ''})"
        for count, targets in sorted(by_count.items(), reverse=True)
    )


def _content_rows(binaries: list[Binary]) -> list[tuple[str, str]]:
    images, inputs = count_images(binaries), count_images(binaries, superseded=True)
    modules = [module for binary in binaries for module in binary.modules]
    idle = {entry.image for module in modules if module.empty for entry in module.entries}
    idle -= {entry.image for module in modules if not module.empty for entry in module.entries}
    rows = {
        "Machine code": _targets(images, "sass") or "none",
        "PTX": _targets(images, "ptx") or "none",
        "Stubs, no kernel": described(idle),
        "Link inputs": described(inputs),
        "Other code": listed(count_others(binaries)),
    }
    return [(label, value) for label, value in rows.items() if value]
