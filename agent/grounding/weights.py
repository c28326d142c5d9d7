"""Fitted logistic weights. `python -m evals.claims --data DIR --judge nli --fit` prints both anew."""

# In the order of `coverage.features`.
COVERAGE = (-0.884, 1.094, 1.36, 0.133, 0.066, 0.439, -0.065, -0.211, 0.375, -0.71, 0.276, -0.226, -0.074, 0.545)
# In the order of `nli_judge.features`.
ENTAILMENT = (0.192, 0.66, 0.211, -0.116, -0.195)
