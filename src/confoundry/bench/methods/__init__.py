"""The methods of a grid: built-in ones at their settings, and users' own."""
