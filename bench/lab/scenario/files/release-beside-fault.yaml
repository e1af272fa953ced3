about: A good release goes out just as a database is killed.
steps:
  - {action: release, on: [storefront, checkout], do: none}
  - {action: kill, on: [mariadb], mechanism: process_down}
