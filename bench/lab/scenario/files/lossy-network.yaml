about: A quarter of the packets to one service are lost.
steps:
  - {action: drop, on: [catalog, checkout, inventory], amount: 25, mechanism: network_loss}
