"""Fitted logistic weights. `python -m evals.claims --data DIR --judge nli --fit` prints both anew."""

# In the order of `coverage.features`.
COVERAGE = (-3.0, 1.0, 1.0, 1.0, 2.0, 1.0, -0.3, 0.0, 0.2, -0.5)
# In the order of `nli_judge.features`.
ENTAILMENT = (0.0, 1.0, 0.3, -0.3, 0.0)
