"""Where the hooks and skills are: inside the package when it is installed, beside it in a checkout."""

from pathlib import Path


def bundled(name: str) -> Path:
    package = Path(__file__).parent
    installed = package / "_bundled" / name
    return installed if installed.exists() else package.parent / name
