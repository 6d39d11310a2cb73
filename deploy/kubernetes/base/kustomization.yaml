apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
labels:
  - pairs: {app.kubernetes.io/name: mctn}
    includeSelectors: true
resources:
  - deployment.yaml
  - service.yaml
  - autoscaler.yaml
  - disruption-budget.yaml
# Its name carries a hash, so a changed setting rolls the pods.
configMapGenerator:
  - name: mctn
    literals:
      # A pod learns of its end before the proxies do, so it serves on until they have caught up.
      - MCTN_DRAIN_SECONDS=15
      - MCTN_SHUTDOWN_TIMEOUT=120
