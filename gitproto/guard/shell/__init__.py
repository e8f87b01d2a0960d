"""Reads a Bash command, and works out what it would run."""
