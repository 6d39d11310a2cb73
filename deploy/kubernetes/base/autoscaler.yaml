apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: mctn
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: mctn}
  minReplicas: 2
  maxReplicas: 20
  metrics:
    # Of the one CPU requested, which is all that a worker's Python side can use.
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 70}
