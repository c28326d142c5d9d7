"""Fitted logistic weights. `python -m evals.claims --data DIR --judge nli --fit` prints both anew."""

# In the order of `coverage.features`.
COVERAGE = (-1.123, 1.213, 1.645, -0.07, 0.241, 0.569, -0.025, -0.146, 0.406, -0.675)
# In the order of `nli_judge.features`.
ENTAILMENT = (0.215, 0.691, 0.195, -0.108, -0.225)
