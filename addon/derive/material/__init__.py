"""Surfaces and colours, as shader nodes."""
