"""`native` was asked for, and the probe behind it saw no GPU."""

from blackwell_build.arch.releases import OLDEST_DRIVER, dotted
from blackwell_build.explain import fixes
from blackwell_build.explain.rule import Case, Weight, rule
from blackwell_build.explain.setting import Setting
from blackwell_build.findings import Finding, error


def native_failed(case: Case, effect: str = "") -> Finding:
    message = f"The build asked which GPU is here, and CUDA saw none. {_why(case.setting)}{effect}"
    return error(
        "native-without-gpu", message, *fixes.build_for_own_gpu(case.setting, "Do not use `native`.")
    )


def _why(setting: Setting) -> str:
    driver, nvcc = setting.driver, setting.nvcc
    needed = OLDEST_DRIVER.get(nvcc[0]) if nvcc else None
    if nvcc and driver and driver.cuda_major and driver.cuda_major < nvcc[0]:
        return (
            f"Driver {driver} is too old for toolkit {dotted(nvcc)}, so the program will find no GPU either "
            f"until you update the driver to {needed or 'a newer one'} or build with CUDA "
            f"{driver.cuda_major}."
        )
    if nvcc and driver and driver.cuda_major:
        return f"Driver {driver} is new enough, so the GPU was hidden from the build, as in `docker build`."
    too_old = (
        f"older than {needed}, which toolkit {dotted(nvcc)} needs"
        if nvcc and needed
        else "older than the toolkit"
    )
    return f"Either no GPU was visible, as in `docker build` or CI, or the driver is {too_old}."


RULES = [
    rule(
        native_failed,
        "is set to 'native', but no <NVIDIA |>GPU was detected",
        "cannot determine nvptx64 architecture",
        "arch_list[-1] += '+PTX' ...  ... IndexError",
    ),
    rule(
        lambda case: native_failed(case, " nvcc then builds for its old default GPU, and carries on."),
        "Cannot find valid GPU for '-arch=native'",
        "CMAKE_CUDA_ARCHITECTURES=native CMAKE_CUDA_ARCHITECTURES_NATIVE=No CUDA devices found",
        "<CUDA_ARCHITECTURES=|CUDA architectures: |arch=compute_>No CUDA devices found",
        weight=Weight.WRONG_BUILD,
    ),
]
