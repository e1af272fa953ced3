about: A reloaded config sets a timeout that no request can meet.
steps:
  - {action: defect, on: [catalog, checkout, storefront], do: short_timeout, mechanism: config_change}
