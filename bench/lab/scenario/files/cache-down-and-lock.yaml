about: The cache is killed while the orders are locked, so there are two faults at once.
steps:
  - {action: kill, on: [redis], mechanism: process_down}
  - {action: hold, on: [postgres], do: BEGIN; LOCK TABLE orders IN SHARE MODE, mechanism: lock_contention}
