"""Fitted logistic weights. `python -m evals.claims --data DIR --judge nli --fit` prints both anew."""

# In the order of `coverage.features`.
COVERAGE = (-1.021, 1.167, 1.551, -0.077, 0.124, 0.601, -0.1, -0.084, 0.358, -0.62)
# In the order of `nli_judge.features`.
ENTAILMENT = (0.222, 0.671, 0.201, -0.11, -0.215)
