"""Making a typed table from a user's file. The import runs the same HiveQL that it shows.

A reader turns the file into a `Source`: a raw table that Hive can read, and an expression for each typed column.
`importer` writes the script from that, and runs it in one transaction.
"""
