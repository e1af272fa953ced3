about: The replica stops applying changes, so new orders are not found.
steps:
  - {action: sql, on: [replica], do: SELECT pg_wal_replay_pause(), undo: SELECT pg_wal_replay_resume(), mechanism: replication_lag}
