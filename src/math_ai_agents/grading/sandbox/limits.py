"""What one student's notebook may use."""

from dataclasses import dataclass

MEGABYTE = 2**20


@dataclass(frozen=True)
class Limits:
    cell_seconds: float = 10
    notebook_seconds: float = 180
    memory_megabytes: float = 1024
    """On top of the libraries that are already loaded."""
    disk_megabytes: float = 32
    output_kilobytes: float = 512
    """For the whole notebook."""
    threads: int = 64
