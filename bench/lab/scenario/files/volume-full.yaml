about: A service's volume fills up.
steps:
  - {action: fill, on: [catalog, checkout], also: [node], mechanism: disk_full}
