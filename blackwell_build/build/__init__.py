"""Drives CMake and other builds. Writes only to the cache and the build folder."""
