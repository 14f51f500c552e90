"""The statements about functions, macros and the files that they need."""
