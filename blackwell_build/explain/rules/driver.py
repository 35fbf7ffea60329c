"""The driver is absent, too old, or at odds with itself."""

from blackwell_build.arch.releases import FIRST_DRIVER_WITH_COMPRESSION, OLDEST_DRIVER
from blackwell_build.explain import fixes
from blackwell_build.explain.rule import Case, Weight, always, rule
from blackwell_build.findings import Finding, error

_DETECT = fixes.ours("detect")


def _older_than_runtime(case: Case) -> Finding:
    setting, driver = case.setting, case.setting.driver
    needs = f"CUDA 12 needs driver {OLDEST_DRIVER[12]}, and CUDA 13 needs {OLDEST_DRIVER[13]}."
    major = driver.cuda_major if driver else None
    if not major or major >= max(OLDEST_DRIVER):
        message = (
            "Either the driver is older than the program's CUDA, or the program saw no driver at all, as "
            f"in a container without `--gpus all`. {needs}"
        )
        return error(
            "driver-older-than-runtime",
            message,
            "Install or update the driver. To see what is here:",
            _DETECT,
        )
    message = f"Driver {driver} is older than the program's CUDA. {needs}"
    toolkit = fixes.installed_toolkit(setting, lambda toolkit: toolkit.version[0] == major)
    advice, *commands = fixes.use_toolkit(setting, toolkit) if toolkit else [f"Use a build for CUDA {major}."]
    return error("driver-older-than-runtime", message, f"{advice} Or update the driver.", *commands)


def _ptx_too_new(case: Case) -> Finding:
    driver = case.setting.driver
    message = (
        "The program has no machine code for this GPU, so the driver had to compile its PTX, and that comes "
        f"from a newer toolkit than {f'driver {driver}' if driver else 'the driver'} knows."
    )
    fix = fixes.build_for_own_gpu(case.setting, "Update the driver, or build machine code for the GPU.")
    return error("ptx-newer-than-driver", message, *fix)


def _invalid_image(case: Case) -> Finding:
    driver, first = case.setting.driver, FIRST_DRIVER_WITH_COMPRESSION
    branch = driver.branch if driver else None
    wrong_gpu = "the code is for another GPU or a newer CUDA than the driver's"
    if branch and branch >= first:
        message = f"Driver {driver} refused the GPU code. It can unpack compressed code, so {wrong_gpu}."
        return error(
            "binary-lacks-arch", message, *fixes.build_for_own_gpu(case.setting, "Rebuild it for this GPU.")
        )
    message = (
        f"The driver refused the GPU code. Drivers before {first} cannot unpack code built with "
        "`--compress-mode`"
    )
    message += f", and this one is {driver}." if branch else f". Either that is the cause, or {wrong_gpu}."
    advice = f"Update the driver to {first} or newer, or build with `--compress-mode=none`."
    return error("driver-too-old-for-compression", message, advice)


def _no_gpu(case: Case) -> Finding:
    if case.setting.machine.host.hidden_gpus:
        return error("gpu-hidden", "CUDA_VISIBLE_DEVICES hides this machine's GPUs.", "Unset that variable.")
    message = (
        "CUDA saw no GPU: the container was not given one, CUDA_VISIBLE_DEVICES hides it, or no driver "
        "serves it."
    )
    return error(
        "no-gpu",
        message,
        "Start the container with `--gpus all`. This tells the other causes apart:",
        _DETECT,
    )


def _not_loaded(case: Case) -> Finding:
    message = "NVIDIA's kernel module is not loaded, or the library in use is not the driver's own."
    wsl = "Under WSL, remove Linux driver packages: the right library is in /usr/lib/wsl/lib."
    advice = wsl if case.setting.mentions("wsl") else f"Reboot; if that fails, reinstall the driver. {wsl}"
    return error("driver-not-working", message, f"{advice} To check:", _DETECT)


RULES = [
    rule(
        _older_than_runtime,
        "CUDA driver version is insufficient for CUDA runtime version",
        "cudaErrorInsufficientDriver",
        "The NVIDIA driver on your system is too old",
        "Found no NVIDIA driver on your system",
        "unsatisfied condition: cuda\\>=",
        "API call is not supported in the installed CUDA driver",
    ),
    rule(
        _ptx_too_new,
        "the provided PTX was compiled with an unsupported toolchain",
        "<cudaErrorUnsupportedPtxVersion|CUDA_ERROR_UNSUPPORTED_PTX_VERSION>",
    ),
    rule(
        _invalid_image,
        "device kernel image is invalid",
        "<cudaErrorInvalidKernelImage|CUDA_ERROR_INVALID_IMAGE>",
    ),
    rule(
        always(
            "driver-library-mismatch",
            "The driver's libraries and its loaded kernel module are of different versions, as after an "
            "update.",
            "Reboot. In a container, take the image's own libcuda (often in cuda/compat) off the library "
            "path.",
        ),
        "Driver/library version mismatch",
        "<NVML_ERROR_LIB_RM_VERSION_MISMATCH|NVMLError_LibRmVersionMismatch|RM has detected an NVML/RM "
        "version mismatch>",
        "system has unsupported display driver / cuda driver combination",
        "forward compatibility was attempted on non supported HW",
        "<cudaErrorSystemDriverMismatch|CUDA_ERROR_SYSTEM_DRIVER_MISMATCH|COMPAT_NOT_SUPPORTED_ON_DEVICE>",
        "NVRM: API mismatch",
    ),
    rule(
        always(
            "driver-library-mismatch",
            "The program loaded the toolkit's stub of libcuda, which is only for linking, in place of the "
            "driver's.",
            "Take the `stubs` folder off LD_LIBRARY_PATH and out of the program's RPATH.",
        ),
        "<CUDA driver is a stub library|cudaErrorStubLibrary|CUDA_ERROR_STUB_LIBRARY>",
    ),
    rule(
        always(
            "driver-needs-open-modules",
            "This GPU works only with NVIDIA's open kernel modules, and the proprietary ones are installed.",
            "Install the open ones and reboot. With NVIDIA's repository on Debian or Ubuntu:",
            "sudo apt-get install nvidia-open",
        ),
        "requires use of the NVIDIA open kernel modules",
    ),
    rule(
        always(
            "driver-not-working",
            "The driver runs, and serves no GPU. Either it is older than the GPU, or this is a Blackwell "
            "GPU with the proprietary kernel modules: those need the open ones.",
            "This tells the two apart:",
            _DETECT,
        ),
        "^No devices were found$",
        weight=Weight.SYMPTOM,
    ),
    rule(
        _not_loaded,
        "NVIDIA-SMI has failed because it couldn't communicate with the NVIDIA driver",
        "<NVML_ERROR_DRIVER_NOT_LOADED|NVMLError_DriverNotLoaded|NVML: Driver Not Loaded|nvml error: "
        "driver not loaded>",
        weight=Weight.SYMPTOM,
    ),
    rule(
        _no_gpu,
        "no CUDA-capable device is detected",
        "<cudaErrorNoDevice|CUDA_ERROR_NO_DEVICE|No CUDA GPUs are available>",
        "could not select device driver ... with capabilities: [[gpu",
        weight=Weight.SYMPTOM,
    ),
    rule(
        always(
            "nvml-query-unsupported",
            "NVML does not answer this query for this GPU. GB10 shares the system's memory and reports "
            "none of its own.",
            "The GPU is fine. Update the program that asked, or have it take a failed query as unknown.",
        ),
        "<NVMLError_NotSupported|NVML_ERROR_NOT_SUPPORTED>",
        weight=Weight.SYMPTOM,
    ),
]
