"""Kinds of item, data sets, masks and file formats."""
