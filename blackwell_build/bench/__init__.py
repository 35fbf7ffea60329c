"""Times the bundled kernels on a GPU."""
