"""Signed entries on the branch `dual-claude`, and their replay. Knows no protocol."""
