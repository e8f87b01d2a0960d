"""The program's entry point. The guard and the shims run before each of an agent's commands, and never load Typer."""

import gc
import sys


def main() -> None:
    # A command makes many objects and few cycles, so frequent collections only cost time.
    gc.set_threshold(200_000)
    args = sys.argv[1:]
    if args == ["guard"]:
        from gitproto.guard.entry import main as guard

        guard()
    if args[:2] in (["shim", "claude"], ["shim", "codex"]):
        from gitproto.cli.errors import exit_status
        from gitproto.harness.call import Provider
        from gitproto.harness.shim import stand_in

        status = exit_status(lambda: stand_in(Provider(args[1]), args[2:]))
    else:
        from gitproto.cli.app import run

        status = run(args)
    gc.freeze()  # Spares Python a last collection as it exits.
    sys.exit(status)


if __name__ == "__main__":
    main()
