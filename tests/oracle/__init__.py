"""Real Hive as an oracle: asking it, recording its answers, and replaying them on the product."""
