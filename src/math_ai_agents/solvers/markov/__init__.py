"""Markov chains (chapter 3). Start at `chains`."""
