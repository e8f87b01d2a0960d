"""The night shift: runs, loops and answers that wait in a queue, on one machine or several."""
