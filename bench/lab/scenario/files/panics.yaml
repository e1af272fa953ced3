about: Some requests make a handler panic.
steps:
  - {action: defect, on: [catalog, checkout, inventory], do: panics, mechanism: code_error}
