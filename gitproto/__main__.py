"""The program's entry point."""

import gc
import sys


def main() -> None:
    # A command makes many objects and few cycles, so frequent collections only cost time.
    gc.set_threshold(200_000)
    from gitproto.cli.app import run

    status = run(sys.argv[1:])
    gc.freeze()  # Spares Python a last collection as it exits.
    sys.exit(status)


if __name__ == "__main__":
    main()
