"""From a theory, its facts and a query to the smallest network that answers it: the SSFBN."""
