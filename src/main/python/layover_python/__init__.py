"""Runs a project's formulas, hooks and scripts for Layover."""
