"""`python -m confoundry` is the `confoundry` command."""

from confoundry.cli.main import main

if __name__ == "__main__":
    main()
