exporter: nginx
about: nginx-prometheus-exporter
component: nginx
present: nginx_up
separate: true
owns: 'nginx_(connections|exporter)_.*|nginxexporter_.*'
entity: {kind: proxy}
signals:
  - {metric: nginx_up, quantity: alive, aggregate: min}
  - {metric: nginx_http_requests_total, quantity: requests}
  - {metric: nginx_connections_active, quantity: connections}
