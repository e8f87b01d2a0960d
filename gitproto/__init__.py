"""A signed ledger and push gate that make a coding agent's reviews provable."""
