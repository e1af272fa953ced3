about: Demand outgrows the catalog's workers.
steps:
  - {action: load, on: [catalog], amount: 800, mechanism: overload}
