"""Puts gitproto's skills and hooks where Claude Code and Codex find them, and takes them out again."""
