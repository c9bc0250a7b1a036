"""Maths and shapes on whole NumPy arrays. Column vectors, Z up, radians. No Blender here."""
