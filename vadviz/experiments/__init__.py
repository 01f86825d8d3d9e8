"""The paper's experiments, their results and their figures."""
