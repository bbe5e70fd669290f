"""Exact planning with hidden state (chapter 10). Start at `alpha_vectors` and `exact_pomdp`."""
