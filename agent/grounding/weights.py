"""Fitted logistic weights. `python -m evals.claims --data DIR --judge nli --fit` prints both anew."""

# In the order of `coverage.features`.
COVERAGE = (-0.965, 1.179, 1.433, 0.073, 0.043, 0.645, -0.093, -0.109, 0.346, -0.611)
# In the order of `nli_judge.features`.
ENTAILMENT = (0.192, 0.66, 0.211, -0.116, -0.195)
