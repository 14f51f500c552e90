"""CREATE and DROP, and the rules that a definition must meet."""
