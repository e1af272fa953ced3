about: A long report runs on the database.
lasts: 30s
steps:
  - {action: hold, on: [postgres], do: 'SELECT count(*), pg_sleep(25) FROM generate_series(1, 300000)'}
