"""Codes about built GPU code."""

BINARIES = {
    "binary-lacks-arch": "Nothing in the binary loads on this GPU.",
    "binary-partly-covered": "Only some of the binary's modules load on this GPU.",
    "binary-misses-special-code": "Code with `a` or `f` is for other GPUs; this one gets general code.",
    "gpu-code-not-examined": "One of NVIDIA's libraries keeps more kernels in a section of its own.",
    "no-gpu-code": "The file, wheel or folder holds no CUDA code.",
    "fp4-instruction-absent": "The GPU has FP4 tensor cores, but the code that it loads never uses them.",
    "disassembler-missing": "No nvdisasm was found.",
    "disassembly-failed": "nvdisasm refused the machine code.",
}
