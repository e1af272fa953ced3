about: A service outgrows its memory limit, again and again.
steps:
  - {action: release, on: [catalog, inventory], do: exhaust_memory, undo: restart, mechanism: out_of_memory}
