"""The folder of the public tables that experiments/real_tables.py names, with published networks
under `networks/`. Tests that read it are skipped unless CONFOUNDRY_DATA names it."""

import os
from pathlib import Path

PUBLIC_DATA = Path(os.environ.get("CONFOUNDRY_DATA", Path(__file__).with_name("public_data")))
