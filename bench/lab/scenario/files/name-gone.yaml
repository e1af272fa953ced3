about: A dependency's name stops resolving.
steps:
  - {action: forget_name, on: [payments, tax, inventory], mechanism: dns_failure}
