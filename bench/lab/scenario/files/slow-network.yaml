about: Answers from one dependency arrive late.
steps:
  - {action: delay, on: [catalog, inventory, payments, redis], amount: 450, mechanism: network_delay}
