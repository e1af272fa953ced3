about: A service never returns connections to its pool.
steps:
  - {action: defect, on: [catalog, checkout, inventory], do: leak_connections, undo: restart, mechanism: pool_exhausted}
