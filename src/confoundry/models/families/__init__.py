"""The forms that a variable's distribution can take, given its parents."""
