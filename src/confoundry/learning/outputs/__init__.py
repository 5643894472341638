"""The summary, the page and the sheets of a result."""
