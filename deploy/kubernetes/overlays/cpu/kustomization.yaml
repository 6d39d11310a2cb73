apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../base]
images:
  - {name: mctn, newName: mctn, newTag: cpu}  # Name your registry and tag here.
configMapGenerator:
  - name: mctn
    behavior: merge
    literals:
      - MCTN_DEVICE=cpu
