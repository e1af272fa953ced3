about: A database is shut down.
steps:
  - {action: stop, on: [postgres, replica], mechanism: process_down}
