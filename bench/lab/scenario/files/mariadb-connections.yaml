about: Another client takes all of MariaDB's connections.
steps:
  - {action: hold, on: [mariadb], do: SELECT 1, amount: 100, mechanism: connection_limit}
