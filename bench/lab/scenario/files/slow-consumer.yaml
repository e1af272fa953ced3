about: The queue's consumer falls behind.
steps:
  - {action: defect, on: [shipping], do: slow, mechanism: backlog}
