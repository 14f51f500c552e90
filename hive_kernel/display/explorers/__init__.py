"""The explorers' pictures and controls. Their facts come from `exploring`, and `explore` opens them."""
