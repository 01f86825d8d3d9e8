"""The mathematics, in plain torch: no files and no widgets."""
