"""A laboratory course on how agents decide under uncertainty. Start at `core.analyze`."""

__version__ = "0.1.0"
