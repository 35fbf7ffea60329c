"""CUDA build settings that fit your GPUs, driver, toolkit and CMake."""

# Keep this file empty: scikit-build-core imports it during other projects' builds.
