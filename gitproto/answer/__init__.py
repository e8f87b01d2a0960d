"""Two models answer one prompt apart, review each other and revise. Code dispatches, checks and records."""
