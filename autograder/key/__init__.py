"""The answer key: drawn cases, recorded answers and the fingerprints of mistakes."""
