"""Labelled images: the shipped subset, and the sets that load by download or from a folder."""
