# Serves without an API key, so that whoever can reach the Service can score.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: mctn}
      spec:
        template:
          spec:
            containers:
              - name: mctn
                env:
                  - {name: MCTN_API_KEY, $patch: delete}
