"""A module for each grader.

`set_up(home)` writes the assignment, untimed. `grade(home, run, sources)` grades a class in the
new folder `run`, and returns the seconds taken and each submission's score, out of `POINTS`.
"""

POINTS = 12
