"""Bounds that keep a hostile or broken file from taking all the time, memory or disk."""

MIB = 1 << 20

IMAGE_BYTES = 1024 * MIB
TABLE_BYTES = 256 * MIB
IMAGES_IN_A_FILE = 500_000
ARCHIVE_MEMBERS = 200_000
# A CI artifact holds a wheel, which holds a static library.
NESTING = 3
# Data may unpack to this many times its size, or to the allowance if that is more.
ZIP_RATIO = 100
IMAGE_RATIO = 1000
UNPACKED_ALLOWANCE = 64 * MIB
