"""The data sets that vadviz knows by name, and reading a user's own."""
