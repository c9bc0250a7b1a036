"""The edits behind `api`. Each checks its input before it changes anything."""
