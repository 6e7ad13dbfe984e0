"""Ranks catalogued classes against a sighting by bel*, after Musman and Chang's study of ship classification."""
