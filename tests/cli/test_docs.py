"""The manual's commands are real: its `sh` blocks run, and every other command and option that it names exists."""

import re
from functools import cache

import pytest
import typer

from gitproto.cli import app
from gitproto.pseudoterminal import run_attended
from gitproto.settings import parse_settings
from tests.rig import sandbox
from tests.rig.authors import authors
from tests.rig.replies import crew

PAGES = sorted(path for pattern in ("*.md", "docs/**/*.md", "skills/*/*.md") for path in sandbox.CHECKOUT.glob(pattern))
ANSWERS = {"assphrase": "correct horse", "Type 'rollback'": "rollback"}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


SLOW = ("README.zh", "agents", "answers", "queue")
RUN = [page for page in PAGES if blocks(page, "sh") and (sandbox.IS_THOROUGH or page.stem not in SLOW)]


@pytest.mark.parametrize("page", RUN, ids=lambda page: page.name)
def test_a_pages_commands_run(world, server, page):
    repo = server.serve(world.plain_project())
    repo.publish({"login.py": "retries = None\n"})
    repo.script("../agents/make", "test -f app.txt")
    coder, writer = crew(None, good_from=1), authors()

    def script(request):
        if "one of two authors" in request.text or "web search" in request.text.lower()[:600]:
            return writer(request)
        return coder(request) if re.search("This is round|write the milestones", request.text) else "OK"

    server.script = script
    commands = "".join(blocks(page, "sh")).replace("http://localhost:8080", server.url)
    commands = commands if "gitproto init" in commands else f"gitproto init\n{commands}"
    try:
        status, screen = run_attended(["sh", "-exc", commands], repo.path, repo.variables, ANSWERS)
    finally:
        repo.run("review", "stop")
    assert status == 0, screen


@cache
def command_named(name):
    return typer.main.get_command(app.app_for(name)).commands[name]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(sandbox.CHECKOUT)))
def test_what_a_page_names_exists(page):
    text = page.read_text()
    for name, rest in re.findall(r"(?:`|^ {4,})gitproto ([a-z]+)([^`#\n]*)", text, re.MULTILINE):
        assert name in app.COMMANDS
        command = command_named(name)
        if (inner := getattr(command, "commands", None)) and (word := re.match(r" ([a-z-]+)", rest)):
            command = inner[word[1]]
        known = {option for parameter in command.params for option in (*parameter.opts, *parameter.secondary_opts)}
        assert set(re.findall(r"--[a-z-]+", rest.partition(" -- ")[0])) <= known, (name, rest)
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        file = page.parent / target if target else page
        assert file.exists()
        titles = re.findall(r"^#+ (.*)", file.read_text(), re.MULTILINE) if anchor else []
        assert not anchor or anchor in [re.sub(r"[^\w-]", "", title.lower().replace(" ", "-")) for title in titles]
    for settings in blocks(page, "toml"):
        parse_settings(settings)


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("gitproto ro", ["rollback", "route"]),
        ("gitproto review a", ["approve", "auto"]),
        ("gitproto queue add l", ["loop"]),
        ("gitproto run --ti", ["--tier"]),
    ],
)
def test_completion_in_bash(here, line, offered):
    source = here.call("bash", "-c", "gitproto --show-completion; true").out
    typed = f"COMP_WORDS=({line}); COMP_CWORD={line.count(' ')}"
    script = f"{source}\n{typed}; _gitproto_completion gitproto; echo ${{COMPREPLY[@]}}"
    assert here.call("bash", "-c", script).out.split() == offered
