"""Functions that call Java methods by name. There is no Java here: the methods come from fixed tables."""
