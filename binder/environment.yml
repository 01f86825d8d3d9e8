# For Binder. torch's CPU build keeps the image small, and pip adds the rest from pyproject.toml.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pytorch-cpu>=2.4
  - pip
