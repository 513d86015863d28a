"""The value types that every layer shares."""
