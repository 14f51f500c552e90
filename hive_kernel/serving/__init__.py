"""`hiveql serve`: HiveServer2's protocol over the local warehouse.

The `listener` logs a client in and reads its frames, and the `service` answers each call. Each of the `sessions` has a
`worker` process of its own, which runs its statements and its `catalog` calls. `results` needs no Thrift, since
`hiveql beeline` uses it too.
"""
