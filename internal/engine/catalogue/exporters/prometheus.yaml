exporter: prometheus
about: What Prometheus records of each scrape, and conventions that many programs follow
owns: 'scrape_.*|ALERTS.*|promhttp_.*'
signals:
  - {metric: up, quantity: scraped, aggregate: avg, pods: true}
  - {metric: scrape_duration_seconds, quantity: round_trip, aggregate: avg}
  - {metric: '{__name__=~".*(config.*(reload|load)|last_reload).*(timestamp|time)(_seconds)?"}', quantity: reloads, read: changes}
