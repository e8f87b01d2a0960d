"""Installs the wheel outside the checkout. It borrows this environment's libraries, and so needs no network."""

import sys
import sysconfig

from tests.rig import sandbox


def install(world):
    """Returns the new environment's folder."""
    here = world.at(".")
    here.call(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", "dist", sandbox.CHECKOUT)
    [wheel] = (world.folder / "dist").iterdir()
    here.call(sys.executable, "-m", "venv", "--without-pip", "venv")
    python = world.folder / "venv/bin/python"
    here.call(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", "--no-index", wheel)
    [packages] = world.folder.glob("venv/lib/*/site-packages")
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    assert str(packages) in here.call(python, "-c", "import gitproto; print(gitproto.__file__)").out
    return world.folder / "venv"
