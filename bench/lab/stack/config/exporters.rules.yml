{{- $requests := printf "%s_count" .HTTP.Server}}
{{- $front := printf "%s=%q" .Owner .Names.storefront}}
groups:
  - name: symptoms
    rules:
      - alert: HighErrorRate
        expr: sum by ({{.Owner}}) (rate({{$requests}}{ {{$front}}, {{.HTTP.Status}}=~"5.."}[{{.Window}}])) / sum by ({{.Owner}}) (rate({{$requests}}{ {{$front}} }[{{.Window}}])) > 0.05
        for: 14s
        labels: {severity: critical}
        annotations: {summary: More than 5% of requests fail.}
      - alert: HighLatency
        expr: histogram_quantile(0.95, sum by ({{.Owner}}, le) (rate({{.HTTP.Server}}_bucket{ {{$front}} }[{{.Window}}]))) > 0.4
        for: 14s
        labels: {severity: warning}
        annotations: {summary: The slowest twentieth of requests take over 400 ms.}
      - alert: SiteDown
        expr: probe_success{instance="http://{{.Names.proxy}}/healthz"} == 0
        for: 14s
        labels: {severity: critical}
        annotations: {summary: The site does not answer.}
      - alert: QueueBacklog
        expr: sum by ({{.Owner}}, queue) (rabbitmq_queue_messages_ready) > 30
        for: 8s
        labels: {severity: warning}
        annotations: {summary: Messages are piling up.}
      - alert: DiskAlmostFull
        expr: node_filesystem_avail_bytes{mountpoint=~"/srv/.+"} / node_filesystem_size_bytes < 0.1
        for: 1m
        labels: {severity: warning}
        annotations: {summary: A file system has under 10% left.}
{{- if .CauseAlerts}}
  - name: causes
    rules:
      - {alert: TargetDown, expr: up == 0, for: 12s, labels: {severity: critical}}
      - {alert: RedisDown, expr: redis_up == 0, for: 12s, labels: {severity: critical}}
      - {alert: PostgresqlDown, expr: pg_up == 0, for: 12s, labels: {severity: critical}}
      - {alert: MysqlDown, expr: mysql_up == 0, for: 12s, labels: {severity: critical}}
      - {alert: ProbeFailed, expr: probe_success == 0, for: 12s, labels: {severity: critical}}
      - {alert: MysqlTooManyConnections, expr: mysql_global_status_threads_connected / mysql_global_variables_max_connections > 0.8, for: 12s, labels: {severity: warning}}
      - {alert: PostgresqlLongTransaction, expr: 'max without (state) (pg_stat_activity_max_tx_duration{datname="shop"}) > 15', labels: {severity: warning}}
{{- end}}
