"""From a question in a user's words to an effect with its sentences and files."""
