"""The `.mebn` text language."""
