apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../base]
# To let anyone in the cluster score, without an API key, uncomment the next line.
# components: [../../components/no-api-key]
images:
  - {name: mctn, newName: mctn, newTag: cuda}  # Name your registry and tag here.
configMapGenerator:
  - name: mctn
    behavior: merge
    literals:
      - MCTN_DEVICE=cuda
patches:
  - path: deployment.yaml
  - path: autoscaler.yaml
