"""The commands behind `api`. Each checks its input before it changes anything."""
