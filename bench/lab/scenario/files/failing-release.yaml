about: A new version fails half of its requests.
steps:
  - {action: release, on: [catalog, checkout, inventory], do: errors, mechanism: bad_release}
