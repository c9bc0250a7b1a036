"""Drawing through the gpu module. Reads the scene and never writes to it."""
