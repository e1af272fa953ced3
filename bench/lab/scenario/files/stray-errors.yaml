about: Three requests fail.
lasts: 30s
steps:
  - {action: defect, on: [catalog, checkout, inventory], do: three_errors}
