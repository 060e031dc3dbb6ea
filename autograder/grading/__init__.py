"""One submission gives one result. A class is graded in parallel."""
