"""Fuzzy PR-OWL: documents as RDF."""
