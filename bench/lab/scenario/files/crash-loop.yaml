about: A service panics moments after each start.
steps:
  - {action: release, on: [catalog, checkout, inventory], do: crash, undo: restart, mechanism: crash_loop}
