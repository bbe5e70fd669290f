"""JSON and .pomdp text to checked models."""
