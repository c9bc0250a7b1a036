"""The ordinary Blender data that is derived from nodes: transforms, meshes, materials."""
