"""Gaussians and their mixtures, conditioned on the observed values."""
