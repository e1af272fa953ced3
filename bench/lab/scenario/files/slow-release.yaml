about: A new version is slow.
steps:
  - {action: release, on: [catalog, checkout, inventory], do: slow, mechanism: bad_release}
