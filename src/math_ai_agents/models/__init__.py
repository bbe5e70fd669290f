"""MDP, POMDP and game types, and the classic problems."""
