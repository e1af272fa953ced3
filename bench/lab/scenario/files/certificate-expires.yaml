about: The certificate of the payments service expires.
lasts: 55s
steps:
  - {action: expire_certificate, on: [payments], mechanism: certificate_expired}
