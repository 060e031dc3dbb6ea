"""Runs student code on the far side of a pipe."""
