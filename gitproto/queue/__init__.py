"""Runs, loops and answers that wait in a queue, on one machine or several."""
