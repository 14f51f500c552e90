"""The settings of Hive and Hadoop that change something here. A test holds this list to the source."""

_NAMES = """
    hive.local.time.zone
"""

HONOURED = frozenset(_NAMES.split())
