about: The cache has too little memory, and pages are rebuilt.
steps:
  - {action: redis, on: [redis], do: CONFIG SET maxmemory 2mb, undo: CONFIG SET maxmemory 64mb, mechanism: cache_misses}
