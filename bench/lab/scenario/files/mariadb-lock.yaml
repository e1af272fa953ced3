about: A session holds a lock on the prices.
steps:
  - {action: hold, on: [mariadb], do: LOCK TABLES prices WRITE, mechanism: lock_contention}
