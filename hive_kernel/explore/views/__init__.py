"""The explorers' pictures and controls."""
