about: A worker is restarted by hand.
lasts: 30s
steps:
  - {action: release, on: [shipping, reports], do: none, undo: restart}
