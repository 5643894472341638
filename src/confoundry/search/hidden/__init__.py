"""The search for hidden variables."""
