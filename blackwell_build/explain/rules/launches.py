"""The program was built, and its kernels do not run on this GPU."""

from blackwell_build.arch import Target, support
from blackwell_build.arch.releases import dotted, first_toolkit, last_toolkit
from blackwell_build.explain import fixes
from blackwell_build.explain.flags import listed_flags
from blackwell_build.explain.rule import Case, Weight, always, rule
from blackwell_build.findings import Finding, error


def _no_image(case: Case) -> Finding:
    setting = case.setting
    flags = case.flags
    gpus = [gpu for gpu in setting.gpus if support(flags.images, gpu) == "none"]
    gpu = f"a {gpus[0]} GPU" if gpus else "this GPU"
    message = f"The program, or a library that it loads, holds no code that runs on {gpu}."
    if setting.gpus and not gpus:
        message += (
            " The flags in the log do cover the GPU, so the code is from an earlier build or a prebuilt "
            "package."
        )
        return error("binary-lacks-arch", message, "Find the file that lacks it:", fixes.ours("inspect", "."))
    if flags.images:
        message += f" It was built for {', '.join(map(str, flags.targets))}."
    if any(target.suffix == "a" for target in flags.targets):
        message += " An `a` target runs on that one GPU alone, even as PTX."
    advice = "Rebuild it for the GPU; `blackwell-build inspect FILE` shows what a prebuilt file holds."
    return error("binary-lacks-arch", message, *fixes.build_for_own_gpu(setting, advice))


def _jit_failed(case: Case) -> Finding:
    message = (
        "The program has no machine code for this GPU, and its PTX does not assemble for it. The usual "
        "causes are FP4 instructions in plain PTX, and over 48 KiB of static shared memory in `f` PTX."
    )
    fix = fixes.build_for_own_gpu(case.setting, "Build machine code for the GPU.")
    return error("binary-lacks-arch", message, *fix)


def _torch_lacks_gpu(case: Case) -> Finding | None:
    targets = listed_flags(case["sm"] or case["version"]).targets
    if not targets:
        return None
    target = Target(targets[0].number)
    first, last = first_toolkit(target), last_toolkit(target)
    wanted = f"{dotted(first)} or newer" if first else f"{last[0]}" if last else "that knows it"
    message = f"This PyTorch was built without code for a {target.capability} GPU."
    advice = f"Install a PyTorch built with CUDA {wanted}. This checks the installed one:"
    check = fixes.ours("inspect", "--package", "torch", "--gpu", str(target.capability))
    return error("binary-lacks-arch", message, advice, check)


def _cublas_refused(case: Case) -> Finding | None:
    if not case.setting.mentions("int8"):
        return None
    message = (
        "cuBLAS refused a product, and the log speaks of INT8. On RTX 50 GPUs its sizes must be multiples "
        "of 16."
    )
    advice = (
        "Pad the matrices to multiples of 16, or compute in float16; a newer release of the library may "
        "pad for you."
    )
    return error("int8-cublas-alignment", message, advice)


RULES = [
    rule(
        _no_image,
        "no kernel image is available for execution",
        "<cudaErrorNoKernelImageForDevice|CUDA_ERROR_NO_BINARY_FOR_GPU>",
        "has no device code compatible with CUDA arch {number}",
        "CUBLAS_STATUS_ARCH_MISMATCH",
        "No compiled <nvfp4|cutlass_|mxfp4>",
        "is for sm{sm}-sm{last_sm}, but was built for sm",
    ),
    rule(
        always(
            "binary-lacks-arch",
            "The device link is for a target that its objects were not compiled for, so their kernels are "
            "left out.",
            "Give the link the same `-gencode` flags as the compiles.",
        ),
        "SM Arch ('{target}') not found in",
        "Input file '{name}' arch does not match target",
        weight=Weight.WRONG_BUILD,
    ),
    rule(
        always(
            "feature-not-on-this-gpu",
            "The library chose a kernel that needs instructions which this GPU does not have.",
            "Choose another backend or data type, or a release of the library that supports your GPU.",
        ),
        "only supports <Ampere|Hopper> GPUs",
        "type fp8e4nv not supported in this architecture",
        "Cannot select: intrinsic %llvm.nvvm.<tcgen05|wgmma>",
    ),
    rule(
        _no_image,
        "<error|failed> ... invalid device function",
        "cudaErrorInvalidDeviceFunction",
        weight=Weight.SYMPTOM,
    ),
    rule(_jit_failed, "a PTX JIT compilation failed", weight=Weight.SYMPTOM),
    rule(
        _torch_lacks_gpu,
        "with CUDA capability sm_{sm} is not compatible with the current PyTorch",
        "which is of <compute capability (CC)|cuda capability> {version}",
    ),
    rule(_cublas_refused, "CUBLAS_STATUS_NOT_SUPPORTED", "cublasLt ran into an error"),
]
