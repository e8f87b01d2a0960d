"""Rollback: asked for by the worker, confirmed by the human, and never a deletion."""
