"""From a statement's clauses to the records of tables and partitions, for the statements that define or write them."""
