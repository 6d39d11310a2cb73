apiVersion: apps/v1
kind: Deployment
metadata:
  name: mctn
spec:
  # No replica count: it is the autoscaler's, and each apply would reset it.
  minReadySeconds: 5
  strategy:
    type: RollingUpdate
    rollingUpdate: {maxUnavailable: 0, maxSurge: 25%}
  template:
    metadata:
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8000"
    spec:
      # More than MCTN_DRAIN_SECONDS and MCTN_SHUTDOWN_TIMEOUT together.
      terminationGracePeriodSeconds: 145
      automountServiceAccountToken: false
      # They would define MCTN_PORT and other variables after the Service's name.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: mctn}
      containers:
        - name: mctn
          image: mctn
          ports:
            - {name: http, containerPort: 8000}
          envFrom:
            - configMapRef: {name: mctn}
          env:
            # No pod starts without it, unless the overlay takes in components/no-api-key.
            - name: MCTN_API_KEY
              valueFrom:
                secretKeyRef: {name: mctn, key: api-key}
          # One worker a pod. It takes its number of threads from the CPU limit.
          resources:
            requests: {cpu: "1", memory: 2Gi}
            limits: {cpu: "2", memory: 2Gi}
          startupProbe:
            httpGet: {path: /health/ready, port: http}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 90
          readinessProbe:
            httpGet: {path: /health/ready, port: http}
            periodSeconds: 5
            timeoutSeconds: 4
            failureThreshold: 3
          livenessProbe:
            httpGet: {path: /health/live, port: http}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: tmp
          emptyDir: {medium: Memory, sizeLimit: 64Mi}
