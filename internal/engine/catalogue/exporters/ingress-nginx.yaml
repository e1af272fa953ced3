exporter: ingress-nginx
about: The ingress-nginx controller. Its requests are calls to each ingress's service.
component: ingress-nginx
owns: 'nginx_ingress_controller_.*'
entity: {kind: proxy, peer: [exported_service, service], peer_namespace: [exported_namespace, namespace]}
signals:
  - {metric: nginx_ingress_controller_requests, read: requests}
  - {metric: nginx_ingress_controller_request_duration_seconds, read: requests}
