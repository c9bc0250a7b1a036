"""Keys and drivers on our properties, repeated on Blender's own."""
