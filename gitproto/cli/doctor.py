from typer import Exit

from gitproto.cli.options import Json
from gitproto.cli.output import columns, present
from gitproto.doctor.examining import examine
from gitproto.text import count, one_line


def command(as_json: Json = False) -> None:
    """It changes nothing, and exits 1 if it finds a problem."""
    found = examine()
    sizes = columns([(f"{each.size / 1000:.1f} KB", each.place) for each in found.always_loaded])
    lines = ["Loaded into every conversation:", *(f"  {line}" for line in sizes), ""] if sizes else []
    for problem in found.problems:
        lines.append(f"{problem.kind}: {one_line(problem.text)}")
        lines += [f"  {one_line(line)}" for line in (problem.place, problem.mend) if line]
    present(
        as_json,
        found,
        *lines,
        *(f"note: {note}" for note in found.notes),
        f"{count(len(found.problems), 'problem')} found.",
    )
    raise Exit(bool(found.problems))
