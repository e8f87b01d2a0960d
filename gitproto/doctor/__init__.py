"""Checks the set-up and audits the agents' own. It changes nothing, and repeats no setting's value."""
