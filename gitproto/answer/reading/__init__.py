"""Reads and checks what models write. No I/O. A harmless variation is accepted, since each redo is a paid call."""
