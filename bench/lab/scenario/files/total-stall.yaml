about: The proxy hangs, so that traffic and latency behind it fall to nothing.
steps:
  - {action: freeze, on: [proxy], mechanism: process_down}
