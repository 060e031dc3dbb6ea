"""Reads a course and its assignments, and makes stubs from solutions."""
