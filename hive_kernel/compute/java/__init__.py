"""The behaviour of Java's library that Hive's answers depend on."""
