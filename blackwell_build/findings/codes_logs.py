"""Codes that only a log can show."""

LOGS = {
    "feature-not-on-this-gpu": "The code uses an instruction that the target's GPU does not have.",
    "shared-memory-limit": "A kernel wants more shared memory than its target or GPU allows.",
    "cuda-library-not-found": "The linker or the loader cannot find a CUDA library.",
    "compiler-out-of-memory": "The compiler ran out of memory, usually because too many ran at once.",
    "disk-full": "The build ran out of disk space.",
    "int8-cublas-alignment": "cuBLAS takes INT8 products only at some sizes; multiples of 16 are safe.",
    "nvml-query-unsupported": "A program took one query that NVML does not answer for a fatal error.",
    "unrecognised": "The failure matches no rule; its first error is shown.",
}
