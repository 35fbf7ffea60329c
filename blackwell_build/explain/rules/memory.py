"""A kernel outgrows shared memory, or the compiler outgrows the machine's memory or disk."""

from blackwell_build import shell
from blackwell_build.explain.rule import Case, Weight, always, rule
from blackwell_build.findings import Finding, error

_STATIC_LIMIT = 48 * 1024
_GEFORCE_LIMIT = 99 * 1024
_JOB_LIMITS = {"cmake": ["CMAKE_BUILD_PARALLEL_LEVEL"], "torch": ["MAX_JOBS"]}
_SHRINK = "Use smaller tiles or fewer pipeline stages."
_COMPILERS = "<cicc|ptxas|cudafe++|nvlink|fatbinary|gcc|cc1plus>"


def _kib(size: int) -> str:
    return f"{size / 1024:.5g} KiB"


def _over_limit(wanted: int, limit: int) -> str:
    message = f"A kernel wants {_kib(wanted)} of shared memory, and the limit is {_kib(limit)}."
    return message + " Tiles sized for Hopper's 227 KiB do not fit." * (limit == _GEFORCE_LIMIT)


def _static(case: Case) -> Finding:
    wanted, limit = int(case["wanted_hex"], 16), int(case["limit_hex"], 16)
    advice = _SHRINK
    if limit == _STATIC_LIMIT:
        advice = (
            "Make the array `extern __shared__` and raise cudaFuncAttributeMaxDynamicSharedMemorySize, or "
            "shrink it. From CUDA 13 on, an `a` target allows more static memory; plain and `f` targets do "
            "not, even as "
            "a PTX fallback (`--fallback none` drops that)."
        )
    return error("shared-memory-limit", _over_limit(wanted, limit), advice)


def _triton(case: Case) -> Finding:
    message = _over_limit(int(case["wanted_number"]), int(case["limit_number"]))
    return error("shared-memory-limit", message, "Lower the kernel's `num_stages` or its block sizes.")


def _at_launch(case: Case) -> Finding:
    message = (
        f"A kernel asked for more shared memory than the GPU has. A 12.x GPU allows {_kib(_GEFORCE_LIMIT)} "
        "a block."
    )
    return error("shared-memory-limit", message, _SHRINK)


def _killed(case: Case) -> Finding:
    message = "The compiler was killed or ran out of memory. One CUDA job can take several GB."
    jobs = min(map(int, case.setting.values("jobs")), default=None)
    if jobs == 1:
        return error("compiler-out-of-memory", message, "One job is too much already: add memory or swap.")
    fewer = "1" if jobs and jobs <= 4 else "2"
    names = _JOB_LIMITS.get(case.setting.builder, _JOB_LIMITS["cmake"] + _JOB_LIMITS["torch"])
    advice = f"Build again with fewer jobs: change any `-j` to `-j {fewer}`, or else set:"
    return error(
        "compiler-out-of-memory", message, advice, *(shell.set_variable(name, fewer) for name in names)
    )


RULES = [
    rule(
        _static,
        "uses too much shared data (0x{wanted_hex} bytes<| + 0x{system_hex} bytes system>, 0x{limit_hex} "
        "max)",
    ),
    rule(
        _triton,
        "out of resource: <shared memory,|{kernel}> Required: {wanted_number}<,|> Hardware limit:< "
        "|>{limit_number}",
    ),
    rule(
        _at_launch,
        "MaxDynamicSharedMemorySize ... invalid argument",
        "invalid argument ...  ...  ... MaxDynamicSharedMemorySize",
        "SMEM usage exceeded capacity",
        "Failed to set the allowed dynamic shared memory size",
    ),
    rule(
        _killed,
        "died due to signal 9",
        f"Killed signal terminated program {_COMPILERS}",
        "<internal compiler error|unable to execute command>: Killed",
        "<catastrophic error|LLVM ERROR>: out of memory",
        "cc1plus: out of memory allocating",
        "virtual memory exhausted",
        "C1060: compiler is out of heap space",
        "ptxas fatal : Memory allocation failure",
        "<.cu.o|.cpp.o>] <Error 137|Killed>",
        "FAILED: [code=137]",
    ),
    rule(
        always(
            "disk-full",
            "A file could not be written. nvcc needs room in the build folder and in the temporary folder.",
            "free some space, or point TMPDIR at a larger disk.",
        ),
        "No space left on device",
        "Disk quota exceeded",
        "There is not enough space on the disk",
    ),
    rule(
        lambda case: _killed(case) if case.setting.builder != "unknown" else None,
        "^Killed$",
        "exit code: 137",
        weight=Weight.SYMPTOM,
    ),
]
