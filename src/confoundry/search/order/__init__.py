"""The search for a DAG over orders of the variables."""
