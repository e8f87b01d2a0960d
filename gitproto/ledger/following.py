"""Follows a ledger as it grows."""

import time
from collections.abc import Iterator

from gitproto.ledger.ledger import Ledger
from gitproto.ledger.pin import pin_file
from gitproto.ledger.replay import S


def changes_of(ledger: Ledger[S], seconds: float, patience: float = 5) -> Iterator[None]:
    """Yield now, after each change of the ledger, and at least once in `patience` seconds, until the time is up."""
    pin, deadline = pin_file(ledger.repo), time.time() + seconds
    while True:
        seen = pin.read_bytes()
        ledger.refresh()
        yield
        if (left := deadline - time.time()) <= 0:
            return
        # Every append rewrites the pin, and reading it costs far less than starting git.
        pause = time.monotonic() + min(left, patience)
        while time.monotonic() < pause and pin.read_bytes() == seen:
            time.sleep(0.1)
