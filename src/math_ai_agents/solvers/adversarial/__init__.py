"""Turn-taking games (chapter 7). Start at `minimax` and `games`."""
