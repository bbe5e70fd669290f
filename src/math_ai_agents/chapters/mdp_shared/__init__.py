"""What the three chapters on Markov decision processes have in common."""
