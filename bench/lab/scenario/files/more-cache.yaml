about: The cache is given more memory.
lasts: 30s
steps:
  - {action: redis, on: [redis], do: CONFIG SET maxmemory 128mb, undo: PING}
