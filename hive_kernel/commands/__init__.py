"""What each statement does, a topic to a module. Importing a module declares its handlers."""
