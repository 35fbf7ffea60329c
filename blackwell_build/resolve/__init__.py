"""Pure: a machine and a request become a plan."""
