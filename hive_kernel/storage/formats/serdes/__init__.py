"""SerDes: how one row, or one value, is spelled in bytes."""
