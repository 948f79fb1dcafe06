"""Agents whose every decision was written by hand."""
