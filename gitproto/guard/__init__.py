"""The agents' hooks. They are rails against mistakes, and no security boundary."""
