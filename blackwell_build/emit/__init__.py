"""Pure: a plan in the spelling of each consumer."""
