global:
  scrape_interval: 5s
  evaluation_interval: 30s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: mctn
    static_configs:
      - targets: ["mctn:8000"]

# On Kubernetes, this job should find the pods instead. It has not been run.
#  - job_name: mctn
#    kubernetes_sd_configs:
#      - role: pod
#        selectors: [{role: pod, label: app.kubernetes.io/name=mctn}]
