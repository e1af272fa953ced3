about: An idle service is taken out of service.
lasts: 30s
steps:
  - {action: retire, on: [reports]}
