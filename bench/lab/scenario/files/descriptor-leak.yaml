about: A service leaks files until it can open no more.
lasts: 55s
steps:
  - {action: defect, on: [catalog, checkout, storefront], do: leak_files, undo: restart, mechanism: descriptor_limit}
