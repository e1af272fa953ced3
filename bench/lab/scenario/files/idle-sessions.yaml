about: A tool opens some connections and leaves them idle.
lasts: 30s
steps:
  - {action: hold, on: [mariadb, postgres], do: SELECT 1, amount: 12}
