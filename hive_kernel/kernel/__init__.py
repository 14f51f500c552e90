"""The Jupyter kernel `hive`, whose cells are HiveQL."""
