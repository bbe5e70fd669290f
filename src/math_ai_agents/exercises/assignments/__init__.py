"""The shipped assignments. A module defines `ORIGINAL`, `candidates`, `keys` and `TASKS`."""
