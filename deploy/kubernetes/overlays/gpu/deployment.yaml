apiVersion: apps/v1
kind: Deployment
metadata:
  name: mctn
spec:
  strategy:
    rollingUpdate: {maxSurge: 1}  # A rollout needs this many spare GPUs.
  template:
    spec:
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
      containers:
        - name: mctn
          resources:
            requests: {memory: 6Gi}
            limits: {memory: 6Gi, nvidia.com/gpu: 1}
