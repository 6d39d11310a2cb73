apiVersion: 1
providers:
  - name: mctn
    type: file
    options:
      path: /etc/grafana/dashboards
