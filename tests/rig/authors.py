"""Scripted authors of a two-model answer. Every document holds a mark that is its alone."""

import re
from dataclasses import dataclass

from tests.rig.models import Search

WORDS = {
    False: ("References", "Revision notes", "Trade-off memo", "accept", "closed", "Severity", "No findings"),
    True: ("参考文献", "修订说明", "取舍备忘", "采纳", "已闭环", "严重度", "未发现"),
}
_TEXT = {
    False: "Water boils at 100 degrees at sea level, and lower on a mountain [1]. ",
    True: "水在海平面一百度沸腾，在高山上沸点更低[1]。",
}


@dataclass
class Asked:
    """`kind` is smoke, answer, review or final."""

    side: str
    kind: str
    number: int
    ids: list
    is_chinese: bool
    is_redo: bool
    headings: list

    @property
    def key(self):
        return self.side, self.kind, self.number

    @property
    def mark(self):
        return "mark({},{},{})".format("a" if self.side == "Claude" else "b", self.kind, self.number)


def asked(request):
    side, prompt = "Claude" if request.api == "claude" else "Codex", request.prompt
    if "This is a test of" in prompt or "<prompt-" not in prompt:
        return Asked(side, "smoke", 0, [], False, False, [])
    task = re.split(r"</(?:prompt|peer-\w+|own-\w+)-\w{8}>", prompt)[-1].partition("<your-attempt")[0]
    if revision := re.search(r"into version (\d)", task):
        kind, number = "answer", int(revision[1])
    elif review := re.search(r"numbered from C[lx](?:R(\d)|F)", task):
        kind, number = ("review", int(review[1])) if review[1] else ("final", 0)
    else:
        kind, number = "answer", 1
    ids = re.search(r"(?:line for each of:|line with each of) ([^.]*)", task)
    ids = re.findall(r"C[lx]R\d-\d\d", ids[1]) if ids else []
    is_chinese = bool(re.search("取舍备忘|闭环核对", task))
    return Asked(side, kind, number, ids, is_chinese, "<your-attempt" in prompt, re.findall(r"^## .*", task, re.M))


def document(it, severity="important"):
    references, notes, memo, accept, closed, rated, none = WORDS[it.is_chinese]
    if it.kind == "smoke":
        return "OK"
    if it.kind == "answer":
        body = f"## Boiling\n\n{_TEXT[it.is_chinese] * 6}\n\n- salt\n- sugar\n- pressure cookers\n\n{it.mark}\n\n"
        body += f"## {references}\n\n[1] A handbook[M]. 2020.\n\n---\n\n"
        lines = "".join(f"- {name}: {accept}. I looked it up.\n" for name in it.ids)
        return body + f"## {notes}\n\n{lines}\n---\n\n" * (it.number > 1) + f"## {memo}\n\nShort.\n"
    name = f"{'Cl' if it.side == 'Claude' else 'Cx'}{'F' if it.kind == 'final' else f'R{it.number}'}-01"
    finding = f"### {name} A number\n\n- {rated}: {severity}\n- Problem: It | is <b>off</b>." if severity else none
    rulings = "".join(f"- {each}: {closed}. It is mended.\n" for each in it.ids) or "Nothing earlier.\n"
    parts = [f"{rulings}\n{it.mark}", finding, "Nothing."]
    return "\n\n".join(f"{heading}\n\n{part}" for heading, part in zip(it.headings, parts, strict=False))


def authors(write=document):
    def script(request):
        text = write(it := asked(request))
        return Search(text) if it.kind == "smoke" and "Search the web once" in request.text else text

    return script


def calls(server):
    return [it for it in map(asked, server.requests) if it.kind != "smoke"]
