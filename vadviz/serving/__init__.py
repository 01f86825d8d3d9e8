"""`vadviz serve`: Voila, set up for a class. Only `dashboard` and `warm` import torch."""
