"""The one place where errors become exit codes."""

import os
import sys
from collections.abc import Callable

from gitproto.cli.output import emit
from gitproto.errors import EnvironmentFailure, GitprotoError
from gitproto.terminal import tell
from gitproto.text import one_line


def exit_status(action: Callable[[], int], as_json: bool = False) -> int:
    try:
        return action()
    except SystemExit as ending:
        return int(ending.code or 0)
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except GitprotoError as error:
        return _report(error, as_json)
    except OSError as error:
        return _report(EnvironmentFailure(str(error), "mend that, then run the command again"), as_json)


def _report(error: GitprotoError, as_json: bool) -> int:
    if as_json:
        emit({"error": error.message, "hint": error.hint, "details": list(error.details), **error.facts})
    details = [f"  {line}" for detail in error.details for line in detail.split("\n")]
    tell("\n".join([f"error: {one_line(error.message)}", *details, *([f"hint: {error.hint}"] if error.hint else [])]))
    return error.exit_code
