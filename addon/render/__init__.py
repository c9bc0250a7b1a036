"""Drawing through the gpu module, and the render engine. It never writes to the file."""
