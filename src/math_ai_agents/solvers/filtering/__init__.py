"""Following a hidden state through a history (chapter 9). Start at `tracking`."""
