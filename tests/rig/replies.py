"""What a scripted planner, worker and reviewer say."""

import json
import re

from tests.rig.models import Tool, shell

BLOCKING = {"severity": "blocking", "place": "app.txt:1", "problem": "It is wrong.", "evidence": "It says so."}


def role_of(request):
    if "You review a code change" in request.text:
        return "reviewer"
    return "planner" if "write the milestones" in request.prompt else "worker"


def filled(request, form):
    """Claude Code takes a form through a tool, and then lets the model end its turn."""
    if request.api != "claude":
        return json.dumps(form)
    return "Done." if "Structured output provided" in "".join(request.results) else Tool("StructuredOutput", form)


def open_findings(request):
    return re.findall(r"^(R\d+-\d+) (?:blocking|minor) ", request.text, re.MULTILINE)


def opinion(request, verdict="approve", **changes):
    """It settles every finding and ticks every milestone."""
    if "You have part " in request.text:
        return filled(request, {"could_review": True, "findings": changes.get("findings", []), "summary": "A part."})
    form = {
        "could_review": True,
        "earlier": [{"id": name, "reason": "It is mended.", "is_settled": True} for name in open_findings(request)],
        "findings": [BLOCKING] * (verdict == "needs-fix"),
        "milestones": [{"id": name, "is_done": True} for name in re.findall(r"^(M\d+): ", request.text, re.MULTILINE)],
        "false_claim": "",
        "summary": "I read it.",
        "verdict": verdict,
    }
    return filled(request, form | changes)


def crew(folder, good_from=2):
    """The worker writes the round's number into a file, and the reviewer approves from that round on."""

    def script(request):
        if (role := role_of(request)) == "planner":
            return filled(request, {"milestones": ["The file is right"]})
        if "You have part " in request.text:
            return opinion(request)
        number = int(re.search(r"This is round (\d+)", request.text)[1])
        if role == "reviewer":
            return opinion(request, "approve" if number >= good_from else "needs-fix")
        if not request.results:
            path = f"{folder or _working_folder(request)}/round-{number}.txt"
            return (
                Tool("Write", {"file_path": path, "content": "x"})
                if request.api == "claude"
                else shell(request, f"echo x > {path}")
            )
        answers = [{"id": name, "why": "Mended.", "status": "fixed"} for name in open_findings(request)]
        return filled(request, {"answers": answers, "report": f"Wrote round {number}."})

    return script


def _working_folder(request):
    return re.search(r"(?:Primary working directory: |<cwd>)([^<\n]*)", request.text)[1]
