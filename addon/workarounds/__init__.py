"""Whatever leans on Blender's internals. Each file names the behaviour and the versions."""
