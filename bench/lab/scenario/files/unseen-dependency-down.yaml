about: A dependency with no metrics, logs or probe is killed.
steps:
  - {action: kill, on: [tax], mechanism: process_down}
