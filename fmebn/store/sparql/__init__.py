"""SPARQL 1.1 over a store. Oxigraph evaluates it; these modules decide what it may do, see and call."""
