"""Turns a folder into a plan, and a plan into files."""
