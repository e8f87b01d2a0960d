"""The wheel, installed outside the checkout. It borrows this environment's libraries, and so needs no network."""

import sys
import sysconfig
import zipfile

from tests.rig import sandbox


def test_the_demo_runs_from_the_wheel(world):
    here = world.at(".")
    here.call(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", "dist", sandbox.CHECKOUT)
    [wheel] = (world.folder / "dist").iterdir()
    assert "gitproto/_bundled/skills/dual-claude-worker/SKILL.md" in zipfile.ZipFile(wheel).namelist()
    here.call(sys.executable, "-m", "venv", "--without-pip", "venv")
    python = world.folder / "venv/bin/python"
    here.call(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", "--no-index", wheel)
    [packages] = world.folder.glob("venv/lib/*/site-packages")
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    assert str(packages) in here.call(python, "-c", "import gitproto; print(gitproto.__file__)").out

    shown = here.call(world.folder / "venv/bin/gitproto", "demo").out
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
