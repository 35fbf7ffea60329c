"""Codes that only a log can show."""

LOGS = {
    "unrecognised": "The failure matches no rule; its first error is shown.",
}
