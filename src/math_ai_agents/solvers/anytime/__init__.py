"""Plans with proven bounds for discounted POMDPs that are too large to solve exactly.

`search` is the loop. It starts from `baselines`, raises the `lower_bound` with `backups` at beliefs
from `sampling`, turns the result into a `plan`, and lowers the `upper_bound` by `interpolation`.
All of them work on the small pieces that `regions` cuts the model into.
"""
