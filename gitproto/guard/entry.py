"""The guard's way in. It runs before each of an agent's commands, so an ordinary one imports nothing more."""

import posix
import sys
from _json import make_scanner  # `json` itself imports `re`, which takes as long as starting Python.

from gitproto.guard.triggers import has_trigger, is_on_ledger

DENY = 2
_LARGEST_PAYLOAD = 32 << 20
_JUDGED_FIELDS = ("command", "file_path", "notebook_path", "path")


class _Decoding:
    strict = False
    object_hook = object_pairs_hook = None
    parse_float = parse_int = parse_constant = str


def main() -> None:
    """Never returns. Whatever goes wrong after a trigger word is a denial."""
    if len(data := sys.stdin.buffer.read(_LARGEST_PAYLOAD)) == _LARGEST_PAYLOAD:
        print(f"gitproto denies this: the call is larger than {_LARGEST_PAYLOAD >> 20} MiB.", file=sys.stderr)
        posix._exit(DENY)
    text, status = data.decode(errors="replace").lstrip("\ufeff \t\r\n"), 0
    try:
        payload = make_scanner(_Decoding())(text, 0)[0]  # type: ignore[arg-type]
        is_ordinary = _is_ordinary(payload)
    except Exception:
        payload, is_ordinary = None, not has_trigger(text)
    if not is_ordinary:
        try:
            status = _judge(payload)
        except BaseException as error:
            print(f"gitproto's guard could not judge this call, and so denies it: {error!r}", file=sys.stderr)
            status = DENY
        sys.stdout.flush()
    posix._exit(status)


def _is_ordinary(payload: dict[str, dict[str, object]]) -> bool:
    if str(payload.get("hook_event_name", "PreToolUse")) != "PreToolUse":
        return False
    given, folder = payload["tool_input"], str(payload.get("cwd", ""))
    text = "\n".join([str(given[name]) for name in _JUDGED_FIELDS if name in given])
    if not text:
        return str(payload.get("tool_name")) in ("Bash", "Grep") and "/gitproto/" not in f"{folder}/"
    is_inside = "/.git/" in f"{folder}/" or any(f"{name}/gitproto" in folder for name in ("share", "state", "config"))
    return not (is_inside or has_trigger(text) or ("git" in text and is_on_ledger(folder)))


def _judge(payload: object) -> int:
    if sys.flags.no_site:
        import site

        site.main()
    from gitproto.guard.hooks import respond

    if objection := respond(payload):
        print(objection, file=sys.stderr)
    return DENY if objection else 0
