"""Fuzz targets. Each module has a `check` that takes bytes, and raises only on a finding."""
