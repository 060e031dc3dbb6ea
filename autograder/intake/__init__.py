"""From what was handed in to the files that are graded."""
