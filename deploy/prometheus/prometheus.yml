global:
  scrape_interval: 5s
  evaluation_interval: 30s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: mctn
    static_configs:
      - targets: ["mctn:8000"]
