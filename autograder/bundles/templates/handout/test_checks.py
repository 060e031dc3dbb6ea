"""Makes each check of checks.py a pytest item."""

from pathlib import Path

from autograder.reports.pytest_items import make_tests

marking, test = make_tests(Path(__file__).parent)
