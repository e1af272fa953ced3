about: The index that every price lookup needs goes out of use.
steps:
  - {action: sql, on: [mariadb], do: ALTER TABLE prices ALTER INDEX by_product IGNORED, undo: ALTER TABLE prices ALTER INDEX by_product NOT IGNORED, mechanism: slow_queries}
