"""What a policy earns when the state is hidden (chapter 11). Start at `play`."""
