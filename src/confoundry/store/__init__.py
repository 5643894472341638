"""Result folders on disk."""
