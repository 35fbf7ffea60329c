"""The shapes, as (N, K), and the numbers of tokens."""

GRID = {
    "tokens": (1, 8, 16, 64, 512, 4096),
    "shapes": ((4096, 14336), (14336, 4096), (2880, 2880), (8192, 8192)),
}

# Nothing was tuned on these, except the stores for odd N.
UNTUNED = {
    "tokens": (1, 5, 13, 50, 700, 3000),
    "shapes": (
        (5760, 2880),  # gpt-oss, an expert's gate and up
        (6144, 4096),  # Llama 3 8B, QKV
        (11008, 4096),  # Llama 2 7B, up
        (3584, 18944),  # Qwen2.5 7B, down
        (5120, 13824),  # Llama 2 13B, down
        (7168, 2048),  # DeepSeek-V3, an expert's down
        (4544, 4544),  # Falcon 7B, attention output
        (51865, 1024),  # Whisper medium, vocabulary
    ),
}

# Sizes that are not multiples of 16, and that cuBLAS accepts for INT8.
UNALIGNED = {
    "tokens": (5, 1500),
    "shapes": ((51865, 1280), (51866, 1280), (4097, 4096), (4096, 4100), (4096, 4104)),
}

SUITES = {"grid": GRID, "untuned": UNTUNED, "unaligned": UNALIGNED}
