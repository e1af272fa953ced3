about: A transaction holds a lock on the orders.
steps:
  - {action: hold, on: [postgres], do: BEGIN; LOCK TABLE orders IN SHARE MODE, mechanism: lock_contention}
