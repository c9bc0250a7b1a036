"""Operators, panels, menus and gizmos. They are thin calls into `api`."""
