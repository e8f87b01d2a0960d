"""Models at work on the ledger: the headless reviewer, and the loop that drives a worker too."""
