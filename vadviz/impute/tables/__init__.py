"""The table kind, and the models that serve only tables."""
