about: A service keeps every request, and slows as they pile up.
lasts: 65s
steps:
  - {action: defect, on: [catalog, inventory, storefront], do: leak_memory, undo: restart, mechanism: memory_leak}
