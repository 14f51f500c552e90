"""`dfs`: Hadoop's file system shell, on the warehouse's own `dfs/`. No host is contacted."""
