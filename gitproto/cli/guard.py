from gitproto.guard.entry import main


def command() -> None:
    """The payload comes on stdin. Silence and exit 0 mean no objection, and exit 2 denies."""
    main()
