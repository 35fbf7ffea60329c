"""The kernel library, called from Python."""
