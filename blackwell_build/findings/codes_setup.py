"""Codes about the request, the machine and the build."""

ARCHITECTURES = {
    "plain-target-needs-suffix": "The GPU has the instruction, but a target without `a` or `f` hides it.",
    "arch-shorthand-adds-plain-ptx": "`-arch=sm_120a` and its like also compile for the plain target.",
    "arch-rewritten": "An entry was replaced by a target that keeps the GPU's special instructions.",
    "arch-dropped": "The toolkit is too new to compile for this GPU.",
    "arch-renamed": "Jetson Thor is 101 to CUDA 12 and 110 to CUDA 13.",
    "arch-invalid": "The entry is no architecture, or is not spelled as its consumer wants.",
    "arch-conflict": "nvcc cannot build these two targets together.",
    "coverage-narrowed": "The result runs on fewer GPUs than the request would have.",
    "consumer-limit": "The build system cannot spell a target, so others stand in for it.",
    "jit-only": "A GPU gets PTX for an older target instead of machine code.",
    "native-without-gpu": "`native` needs a GPU, and none was seen.",
    "lto-drops-suffix": "Device link-time optimisation loses the `a` or `f` before CUDA 13.2.",
}

GPUS_AND_DRIVERS = {
    "no-gpu": "No GPU is visible.",
    "gpu-unknown": "A GPU's name or PCI id does not tell its compute capability.",
    "gpu-hidden": "`CUDA_VISIBLE_DEVICES` hides a GPU.",
    "gpu-order-guessed": "The GPUs differ, and CUDA could not be asked how it numbers them.",
    "gpu-not-covered": "The architectures hold no code for a GPU of this machine.",
    "driver-not-working": "A GPU is on the bus, but no driver answers for it.",
    "driver-needs-open-modules": "Blackwell GPUs work only with NVIDIA's open kernel modules.",
    "driver-older-than-runtime": "The driver is absent or belongs to an earlier CUDA major version.",
    "driver-library-mismatch": "The driver's libraries and its kernel module differ in version.",
    "driver-too-old-for-compression": "Drivers before 550 cannot unpack code built with `--compress-mode`.",
    "ptx-newer-than-driver": "The driver runs this toolkit's machine code but cannot compile its PTX.",
}

TOOLCHAIN = {
    "nvcc-missing": "No working nvcc was found.",
    "toolkit-too-old": "The toolkit predates the target, suffix, instruction or header.",
    "old-nvcc-shadows-new": "Builds pick up an older nvcc than the one that would serve.",
    "toolkit-switched": "Another installed toolkit serves better than the default one.",
    "toolkit-version-skew": "The compiler, headers and libraries are not all of one version.",
    "toolkit-incomplete": "A part of the toolkit is absent, or lies where nvcc or CMake does not look.",
    "toolkit-miscompiles": "This nvcc release is reported to generate wrong code for the GPU.",
    "host-compiler-missing": "There is no C++ compiler for nvcc to call.",
    "host-compiler-too-new": "The toolkit's headers reject this version of gcc, clang or MSVC.",
    "host-compiler-too-old": "The toolkit no longer supports this version of MSVC.",
    "host-compiler-switched": "An installed C++ compiler replaces one that the toolkit rejects.",
    "glibc-header-clash": "glibc and the toolkit declare the same math function differently.",
    "msvc-traditional-preprocessor": "CUDA 13.2 and later need MSVC's `/Zc:preprocessor`.",
    "vs-no-cuda-toolset": "Visual Studio has no MSBuild files for this toolkit.",
    "cmake-missing": "No working CMake was found.",
    "cmake-too-old": "This CMake refuses the suffix, the word `native` or the project.",
    "cmake-switched": "The packaged CMake replaces one that is too old.",
}

BUILDS = {
    "project-overrides-architectures": "The project's own settings cost a GPU its code, or its `a` or `f`.",
    "project-overrides-toolkit": "The project or its toolchain file chose another CUDA compiler.",
    "no-cuda-targets": "The configured project compiles no CUDA source.",
    "read-back-failed": "What the configured project will build could not be established.",
    "build-folder-updated": "An earlier toolkit or list in the build folder was replaced.",
    "wheel-cache-off": "Installers' caches are off, as they ignore which GPU a wheel was built for.",
    "nothing-was-built": "The installer succeeded without compiling, so the settings had no effect.",
    "instruction-missing": "A bundled kernel's machine code lacks the tensor-core instruction it should use.",
    "selftest-failed": "A bundled kernel gave a wrong result, crashed or hung.",
    "selftest-not-run": "No visible GPU could run the kernels.",
    "fp4-not-exercised": "A Blackwell GPU ran the portable kernels, not its FP4 instructions.",
}

CALLS = {
    "usage": "The command line is wrong.",
    "input-unreadable": "A file is absent, malformed or over its size limit.",
    "system-error": "The operating system refused a read, a write or a program.",
    "interrupted": "The command was stopped by a signal.",
}
