"""`vadviz impute`: filling the gaps in files. The readers need no torch, so a mistake shows at once."""
