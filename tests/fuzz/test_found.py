"""The fuzzers' samples, and every input with which they once broke a parser."""

from pathlib import Path

import pytest

from tests.fuzz.targets import SAMPLES


@pytest.mark.parametrize("target", SAMPLES, ids=lambda target: target.__name__)
def test_the_parser_holds(target):
    for data in (*SAMPLES[target], *map(Path.read_bytes, Path(__file__).parent.glob(f"found/{target.__name__}-*"))):
        target(data)
