"""`%explore`, which opens an explorer on the notebook's session."""

from __future__ import annotations

from IPython.core.magic import Magics, line_cell_magic, magics_class, no_var_expand

from hive_magics.magic import HiveMagics


@magics_class
class ExploreMagics(Magics):
    def __init__(self, hive: HiveMagics) -> None:
        super().__init__(hive.shell)
        self._hive = hive

    @no_var_expand
    @line_cell_magic
    def explore(self, line: str, cell: str = "") -> None:
        """Open an explorer: a picture of what Hive does with a table, and controls to try things with.

        ::

            %explore warehouse [TABLE]      tables, directories, and a file's bytes beside its rows
                --file PATH  --row N
            %explore partitions [TABLE]     the directories that a WHERE reads
                --where CONDITION
            %explore buckets [TABLE]        each key's hash and file, and what TABLESAMPLE reads
                --key COLUMNS  --count N  --hash hive2|hive3  --sample X OUT OF Y
            %explore joins [LEFT, RIGHT]    which rows match, and which rows each strategy moves
                --kind inner|left|right|full|semi|anti  --on CONDITION
                --condition CONDITION  --clause on|where
                --strategy shuffle|map|bucket|merge  --step 1|2|3  --reducers N
            %explore shuffle [TABLE]        the BY clauses side by side; with --salt, reducers' loads
                --key EXPRESSION  --sort EXPRESSION [DESC]  --reducers N  --salt N

        Options set where the controls start. A value runs up to the next option, and needs no quotes::

            %explore partitions samples.page_views --where dt = '2024-03-01' AND country = 'CN'

        With `%%explore`, they may go on over the cell's lines. With no table, it opens on the samples.
        Nothing in an explorer changes the session or the warehouse.
        """
        from hive_magics.explorer_lines import explorer_for

        explorer_for(f"{line}\n{cell}", self._hive.session).show()
