from pathlib import Path


def cases(name):
    return (Path(__file__).parent / f"{name}.sh").read_text().rstrip("\n").split("\n\n")[1:]
