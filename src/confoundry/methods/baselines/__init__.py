"""The peers, from their own libraries."""
