about: A new trigger makes every insert slow.
steps:
  - {action: sql, on: [postgres], do: CREATE TRIGGER audit BEFORE INSERT ON orders FOR EACH ROW EXECUTE FUNCTION audit(), undo: DROP TRIGGER audit ON orders, mechanism: slow_queries}
