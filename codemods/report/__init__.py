"""Plans as text for people and for programs. One module a format."""
