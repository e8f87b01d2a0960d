"""Judges a shell command by everything that it would run."""

from gitproto.guard.file_rules import objection_to_files
from gitproto.guard.git_rules import GitRules
from gitproto.guard.model_rules import ModelRules
from gitproto.guard.places import Places
from gitproto.guard.shell.syntax import Unreadable
from gitproto.guard.shell.walk import commands_in


def objection_to_command(text: str, places: Places) -> str:
    try:
        commands = commands_in(text, places.start)
    except Unreadable as error:
        return f"the command has a word that the guard watches for, and cannot be read: {error}.\nWrite it more simply."
    models, git = ModelRules(), GitRules(places)
    for command in commands:
        if objection := models.objection(command) or git.objection(command) or objection_to_files(command, places):
            return objection
    return ""
