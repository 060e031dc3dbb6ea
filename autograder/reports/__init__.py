"""Thin adapters. Each only formats a result."""
