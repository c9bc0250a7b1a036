"""Everything that runs inside Blender. docs/architecture.md has the map."""
