about: Each request burns more processor time than a service has.
steps:
  - {action: defect, on: [inventory, catalog], do: busy, mechanism: cpu_saturation}
