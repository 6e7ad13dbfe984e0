"""Where theories, entities, facts and findings live: as RDF, in memory or in a directory."""
