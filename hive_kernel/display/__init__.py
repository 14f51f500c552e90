"""Results as HTML and pictures, and the controls around them.

`markup` builds HTML and SVG, `theme` colours it, `export` fits it for nbconvert, `outputs` and `live` show it, and
`results` chooses how a kind of result is shown.
"""

from hive_kernel.display.results import View, show

__all__ = ["View", "show"]
