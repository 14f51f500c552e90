"""Stored data: file formats, the metastore, and the warehouse's folder."""
