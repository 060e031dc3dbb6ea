"""Runs one check on one case: shared by building a key and by grading."""
