"""The grammar of each statement, a topic to a module. Importing a module declares its statements."""
