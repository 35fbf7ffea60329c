"""Reads a CMake command line."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

# Each takes a value, attached or as the next argument.
_SHORT = ("-D", "-U", "-G", "-T", "-A", "-B", "-S", "-C")
_LONG = ("--preset", "--toolchain", "--install-prefix")
_SAME_AS_VARIABLE = {"--toolchain": "CMAKE_TOOLCHAIN_FILE", "--install-prefix": "CMAKE_INSTALL_PREFIX"}


@dataclass(frozen=True)
class CMakeArguments:
    """`words` are all but -S and -B, which `configure` supplies."""

    words: list[str] = field(default_factory=list)
    variables: dict[str, str] = field(default_factory=dict)
    types: dict[str, str] = field(default_factory=dict)
    options: dict[str, str] = field(default_factory=dict)
    cache_scripts: list[str] = field(default_factory=list)

    def without(self, *prefixes: str) -> list[str]:
        return [word for word in self.words if not word.startswith(prefixes)]


def parse_arguments(words: Sequence[str]) -> CMakeArguments:
    parsed = CMakeArguments()
    for option, value in _pairs(iter(words)):
        if value is None:
            parsed.words.append(option)
            continue
        if option not in ("-S", "-B"):
            parsed.words.append(f"{option}={value}" if option in _LONG else option + value)
        if option == "-D":
            declaration, _, content = value.partition("=")
            name, _, kind = declaration.partition(":")
            parsed.variables[name] = content
            parsed.types.update({name: kind} if kind else {})
        elif option == "-C":
            parsed.cache_scripts.append(value)
        elif option in _SAME_AS_VARIABLE:
            parsed.variables[_SAME_AS_VARIABLE[option]] = value
        else:
            parsed.options[option] = value
    return parsed


def _pairs(words: Iterator[str]) -> Iterator[tuple[str, str | None]]:
    for word in words:
        if word in _SHORT + _LONG:
            yield word, next(words, None)
        elif word.startswith(_SHORT):
            yield word[:2], word[2:].removeprefix("=")
        elif word.partition("=")[0] in _LONG:
            yield word.partition("=")[::2]
        else:
            yield word, None
