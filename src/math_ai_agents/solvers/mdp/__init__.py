"""Markov decision processes (chapters 4 to 6). Start at `bellman`, which every method shares.

The textbook methods are `backward_induction`, `value_iteration` and `policy_iteration`. `optimum`
is the fast way to the answer, through `discounted` or `undiscounted`.
"""
