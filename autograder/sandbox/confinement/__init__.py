"""Keeps a worker to its own files. docs/security.md says what each layer is for."""
