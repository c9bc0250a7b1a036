"""When things are derived: every handler, and the state of the open file."""
