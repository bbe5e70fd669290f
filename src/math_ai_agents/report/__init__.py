"""The report: its parts, its wording, and its text and Markdown forms."""
