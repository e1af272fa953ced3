about: Traffic halves.
lasts: 30s
steps:
  - {action: load, on: [proxy], amount: 45}
