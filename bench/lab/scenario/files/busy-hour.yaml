about: Traffic doubles, and is served.
lasts: 30s
steps:
  - {action: load, on: [proxy], amount: 200}
