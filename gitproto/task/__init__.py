"""The task protocol: its rules, its commands, the gate and rollback."""
