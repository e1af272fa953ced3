about: Nothing happens.
lasts: 30s
