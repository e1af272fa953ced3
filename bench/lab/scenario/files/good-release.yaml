about: A new version works.
lasts: 30s
steps:
  - {action: release, on: [catalog, checkout, inventory], do: none}
