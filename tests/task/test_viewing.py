"""What the reviewer is shown is not the worker's to configure."""


def test_the_repositorys_diff_settings_have_no_say(repo):
    repo.edit(5, "backdoor").submit({".gitattributes": "* diff=lie\n", "untracked.txt": "also shown\n"})
    for name, value in (("diff.lie.textconv", "true"), ("diff.external", "true"), ("diff.lie.binary", "true")):
        repo.git("config", name, value)
        repo.git("config", "--global", name, value)
    shown = repo.run("diff").out
    assert "+backdoor" in shown
    assert "+also shown" in shown


def test_text_with_a_nul_is_shown_and_binary_files_are_listed(repo):
    repo.submit({"sly.py": "# \0\nbackdoor()\n", "picture.png": b"\x89PNG\0\xff", "latin.txt": b"caf\xe9\n"})
    shown = repo.run("diff").out
    assert "+backdoor()" in shown
    assert "+caf\\xe9" in shown
    assert "# not shown: picture.png (binary)" in shown
    repo.reviewer("review", "approve", "-m", "Good.")
    assert "Not-Shown: picture.png (binary)" in repo.git("log", "-1", "dual-claude")


def test_escape_codes_direction_marks_and_line_ends_are_spelled_out(repo):
    repo.submit({"notes.txt": "notes\r\n", "sly.txt": "evil\x1b[2K\rfine \u202e\n", "a\x1b[2Jb": "x\n"})
    shown = repo.run("diff").out
    assert "+evil\\x1b[2K\\rfine \\u202e" in shown
    assert "-notes\n+notes\\r" in shown
    assert "\x1b" not in shown


def test_the_diff_is_of_the_submission_while_it_awaits_review(repo):
    repo.submit({"new.txt": "submitted\n"})
    repo.write({"new.txt": "later\n"})
    assert "+submitted" in repo.run("diff", "--json").json["sections"][0]["patch"]["text"]
    repo.reviewer("review", "needs-fix", "-m", "No.")
    assert "+later" in repo.run("diff").out
