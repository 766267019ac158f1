global:
  scrape_interval: 15s
  evaluation_interval: 15s
rule_files: [alerts.yml]
scrape_configs:
  # Compose's DNS gives one address for each replica.
  - job_name: alfred
    dns_sd_configs:
      - names: [operator, extractor, mapper, reviewer, executor, gateway, intake]
        type: A
        port: 9100
        refresh_interval: 15s
