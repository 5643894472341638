"""The `confoundry` command."""
