"""Grades numerical programming assignments. The engine knows no assignment."""
