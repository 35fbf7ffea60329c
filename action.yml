name: blackwell-build preflight
description: Resolve CUDA architectures, compile FP4 kernels with them, and self-test on any visible GPU.

inputs:
  gpu:
    description: GPUs to build for, separated by commas or lines, such as "RTX 5090, B200".
  arch:
    description: Architectures to build for, such as "89;120".
  kernels:
    description: Kernel families, or "all".
  require-gpu:
    description: With "true", fail unless the self-test runs.
    default: "false"
  junit:
    description: A file to write a JUnit report to.
  extras:
    description: Extras to install. "nvcc" brings a compiler; leave it empty if the runner has a toolkit.
    default: nvcc

outputs:
  architectures:
    description: The value for CMAKE_CUDA_ARCHITECTURES.
    value: ${{ steps.preflight.outputs.architectures }}
  nvcc:
    description: The value for CMAKE_CUDA_COMPILER.
    value: ${{ steps.preflight.outputs.nvcc }}
  toolkit-root:
    description: The value for CUDAToolkit_ROOT.
    value: ${{ steps.preflight.outputs.toolkit-root }}

runs:
  using: composite
  steps:
    - name: Install blackwell-build
      shell: bash
      env:
        EXTRAS: ${{ inputs.extras }}
      run: |
        python3 -m venv "$RUNNER_TEMP/blackwell-build"
        "$RUNNER_TEMP/blackwell-build/bin/pip" install --quiet "$GITHUB_ACTION_PATH${EXTRAS:+[$EXTRAS]}"
        # The command alone goes on PATH, so that later steps keep their own Python and CMake.
        mkdir -p "$RUNNER_TEMP/blackwell-build/command"
        ln -sf ../bin/blackwell-build "$RUNNER_TEMP/blackwell-build/command/"
        echo "$RUNNER_TEMP/blackwell-build/command" >> "$GITHUB_PATH"
    - id: preflight
      name: Preflight
      shell: bash
      env:
        GPU: ${{ inputs.gpu }}
        ARCH: ${{ inputs.arch }}
        KERNELS: ${{ inputs.kernels }}
        REQUIRE_GPU: ${{ inputs.require-gpu }}
        JUNIT: ${{ inputs.junit }}
      run: |
        case $REQUIRE_GPU in
          true) gate=--require-gpu ;;
          false) gate= ;;
          *) echo '::error::require-gpu must be true or false'; exit 2 ;;
        esac
        blackwell-build preflight ${gate:+"$gate"} ${GPU:+"--gpu=$GPU"} ${ARCH:+"--arch=$ARCH"} \
          ${KERNELS:+"--kernels=$KERNELS"} ${JUNIT:+"--junit=$JUNIT"}
