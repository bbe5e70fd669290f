"""Mathematics on arrays. Every solver maximises: costs are passed as negative rewards.

The modules at this level are for one belief and one decision (chapters 1, 2 and 8), and `budget`
limits time and memory. Each larger subject has a folder.
"""
