global:
  scrape_interval: {{.Scrape}}
  scrape_timeout: 2500ms
  evaluation_interval: 2s
rule_files: [rules.yml]
scrape_configs:
  - job_name: targets
    file_sd_configs: [{files: [targets.json]}]
    # The Erlang machine's allocator tables would be most of a saved run.
    metric_relabel_configs:
      - {source_labels: [__name__], regex: 'erlang_vm_(allocators|msacc|dist).*', action: drop}
  - job_name: blackbox
    metrics_path: /probe
    params: {module: [http_2xx]}
    static_configs:
      - targets: ['http://{{.Names.proxy}}/healthz', 'https://{{.Names.payments}}:8080/healthz']
    relabel_configs:
      - {source_labels: [__address__], target_label: __param_target}
      - {source_labels: [__param_target], target_label: instance}
      - {target_label: __address__, replacement: '{{.Address "node"}}:9115'}
