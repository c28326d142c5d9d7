"""Fitted logistic weights. `python -m evals.claims --data DIR --judge nli --fit` prints both anew."""

# In the order of `coverage.features`.
COVERAGE = (-1.224, 1.22, 1.666, 0.051, 0.224, 0.514, 0.017, -0.16, 0.444, -0.635)
# In the order of `nli_judge.features`.
ENTAILMENT = (0.24, 0.655, 0.206, -0.113, -0.224)
