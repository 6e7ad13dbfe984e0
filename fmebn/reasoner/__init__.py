"""From a theory and its facts to answers: grounding, inference and what is built on them."""
