"""Splits another program's command line, of which only the options that take a value are known."""

from collections.abc import Sequence
from typing import NamedTuple


class Arguments(NamedTuple):
    """`options` pairs each with its value, or "". `dashes` is how many operands stand before a `--`, if any."""

    options: list[tuple[str, str]]
    operands: list[str]
    dashes: int | None = None

    @property
    def first(self) -> str:
        return self.operands[0] if self.operands else ""

    def has(self, *names: str) -> bool:
        return any(name in names for name, _ in self.options)

    def has_prefix_of(self, option: str, shortest: int) -> bool:
        """Git takes any start of a long option that is not ambiguous."""
        return any(len(name) >= shortest and option.startswith(name) for name, _ in self.options)

    def values(self, *names: str) -> list[str]:
        return [value for name, value in self.options if name in names]

    def value(self, *names: str) -> str:
        return "".join(self.values(*names)[-1:])


def parse_arguments(words: Sequence[str], valued: str = "", maybe_valued: str = "", stops: bool = False) -> Arguments:
    """`valued` lists options with spaces between. With `stops`, the first operand ends the options."""
    takers, maybe = set(valued.split()), set(maybe_valued.split())
    options: list[tuple[str, str]] = []
    operands: list[str] = []
    at = 0
    while at < len(words):
        word, at = words[at], at + 1
        if word == "--":
            return Arguments(options, [*operands, *words[at:]], len(operands))
        if word == "-" or not word.startswith("-"):
            if stops:
                return Arguments(options, list(words[at - 1 :]))
            operands.append(word)
            continue
        if word.startswith("--") or word in takers:
            name, attached, value = word.partition("=")
        else:
            end = next((n for n in range(1, len(word)) if f"-{word[n]}" in takers), len(word) - 1)
            options += [(f"-{letter}", "") for letter in word[1:end]]
            name, value = f"-{word[end]}", word[end + 1 :]
            attached = value
        if not attached and at < len(words) and (name in takers or (name in maybe and not words[at].startswith("-"))):
            value, at = words[at], at + 1
        options.append((name, value))
    return Arguments(options, operands)
