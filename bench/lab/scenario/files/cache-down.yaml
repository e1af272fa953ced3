about: The cache is killed.
steps:
  - {action: kill, on: [redis], mechanism: process_down}
