from tests.rig import wheel


def test_the_demo_runs_from_the_wheel(world):
    here, venv = world.at("."), wheel.install(world)
    assert any(venv.glob("lib/*/site-packages/gitproto/_bundled/skills/dual-claude-worker/SKILL.md"))
    shown = here.call(venv / "bin/gitproto", "demo").out
    scenes = [
        "not covered by a review",
        "is NEEDS_FIX",
        "no valid signature",
        "is APPROVED",
        "All is back.\n",
        "Verified",
    ]
    places = [shown.index(scene) for scene in scenes]
    assert places == sorted(places)
    assert [path.name for path in here.home.iterdir()] == [".gitconfig"]
    assert list((world.folder / "tmp").iterdir()) == []
