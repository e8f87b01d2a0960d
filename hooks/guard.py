"""Starts the guard under `python -I -S`, which leaves site-packages out until the guard needs them."""

import sys

here = __file__.rpartition("/hooks/")[0]
sys.path.append(here.removesuffix("/gitproto/_bundled"))

from gitproto.guard.entry import main  # noqa: E402

main()
