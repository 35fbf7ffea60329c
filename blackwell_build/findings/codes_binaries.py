"""Codes about built GPU code."""

BINARIES = {
    "binary-lacks-arch": "Nothing in the binary loads on this GPU.",
}
