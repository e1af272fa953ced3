about: Another client takes all of PostgreSQL's connections.
steps:
  - {action: hold, on: [postgres, replica], do: SELECT 1, amount: 100, mechanism: connection_limit}
