"""Learning tables, scales and structure from data and from experts."""
