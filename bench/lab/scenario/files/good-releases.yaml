about: Two new versions go out together, and work.
lasts: 30s
steps:
  - {action: release, on: [storefront], do: none}
  - {action: release, on: [shipping, inventory], do: none}
