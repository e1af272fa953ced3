about: A service is killed.
steps:
  - {action: kill, on: [catalog, checkout, inventory, pgbouncer], mechanism: process_down}
