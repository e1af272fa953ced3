about: A long report reads the replica.
lasts: 30s
steps:
  - {action: hold, on: [replica], do: 'SELECT count(*), pg_sleep(25) FROM generate_series(1, 3000000)'}
