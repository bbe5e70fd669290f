"""Answer keys. Each knows the right answer and what the usual mistakes give, and judges a value."""
