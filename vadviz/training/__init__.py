"""Training bundles, and scoring them."""
