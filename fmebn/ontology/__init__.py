"""What a model is: frozen theories, fuzzy sets and findings, their checks, and the files that hold them."""
