apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: mctn
spec:
  maxReplicas: 4
