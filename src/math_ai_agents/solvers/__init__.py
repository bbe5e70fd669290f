"""Mathematics on arrays. Every solver maximises: costs are passed as negative rewards."""
