"""The handler of each statement, with a module for each topic. Importing a module registers its handlers."""
