# For .github/workflows/ of a project that has blackwell-build as a submodule in tools/.
name: CUDA
on: [push, pull_request]

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true
      - id: cuda
        uses: ./tools/blackwell-build
        with:
          gpu: RTX 5090, DGX Spark
          junit: preflight.xml
      - name: Build
        env:
          CUDAARCHS: ${{ steps.cuda.outputs.architectures }}
        run: |
          blackwell-build configure
          cmake --build build --parallel 2
