"""Exact inference on discrete Bayesian networks. Nothing here knows of entities or RDF."""
