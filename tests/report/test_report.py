import pytest

from tests.rig.browser import browser_page
from tests.rig.forger import Forger

HOSTILE = (
    "</pre></details><script>document.title='ran'</script><img src=//example.invalid/x onerror=alert(1)>" + "W" * 300
)


@pytest.fixture
def morning(world):
    """An approval, a rejection, a waiver, a forgery and a rollback request, with hostile text in each."""
    repo = world.project("--check", "cat app.txt")
    repo.run("start", HOSTILE, "--milestone", HOSTILE)
    repo.edit(1, HOSTILE).run("submit", "-m", HOSTILE)
    repo.reviewer("review", "approve", "-m", HOSTILE, "--minor", HOSTILE, "--done", "M1")
    repo.run("commit", "-m", "Good")
    repo.commit({"typo.txt": "x"})
    repo.human("waive", "-m", HOSTILE)
    repo.submit({"bad.txt": "x"})
    repo.reviewer("review", "reject", "-m", "No.")
    checkpoint = repo.run("checkpoint", "--json").json["checkpoint"]
    repo.run("rollback", "request", checkpoint, "-m", HOSTILE)
    repo.submit({"worse.txt": "x"})
    Forger(repo).approval("worker")
    return repo


def test_what_needs_the_human_comes_first_and_stays_until_it_is_settled(morning):
    lines = morning.run("report").out.split("\n")
    assert [line.partition(":")[0].strip() for line in lines[1:7:2]] == [
        "ROLLBACK REQUEST",
        "FORGED APPROVAL",
        "REJECTED",
    ]
    assert "Waivers" in lines
    later = morning.world.at(".").run("report", "--since", "2100-01-01", "--json").json["projects"][0]
    assert [need["kind"] for need in later["needs"]] == ["rollback request", "forged approval", "no verdict"]
    morning.human("dismiss", morning.tip, "-m", "Seen")
    assert "FORGED" not in morning.run("report").out
    morning.git("branch", "-D", "dual-claude")
    assert "BROKEN LEDGER" in morning.run("report").out


def test_with_nothing_to_tell(here):
    assert here.run("report", "--html", "page.html").out.startswith("Nothing needs you.")


def test_the_page_shows_a_forgery_runs_nothing_and_loads_nothing(morning):
    morning.run("report", "--html", "../page.html")
    with browser_page(viewport={"width": 375, "height": 800}) as page:
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto((morning.world.folder / "page.html").as_uri())
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert (page.title(), len(requests), page.locator("script, img").count()) == ("gitproto report", 1, 0)
        assert page.locator("body").inner_text().count("<script>") >= 7
        assert page.evaluate("document.documentElement.scrollWidth") == 375
        crossed = page.locator("#needs .alarm .unmet b").all_inner_texts()
        assert crossed == ["role", "review-report", "checks"]
        assert page.locator(".task:not(.alarm) .ticks li:not(.unmet)").count() == 11
        colours = []
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme=scheme)
            colours.append(page.evaluate("getComputedStyle(document.body).backgroundColor"))
        assert colours[0] != colours[1]
