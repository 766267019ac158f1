apiVersion: apps/v1
kind: Deployment
metadata:
  name: alfred-executor
spec:
  selector:
    matchLabels: {app.kubernetes.io/component: executor}
  template:
    metadata:
      labels: {app.kubernetes.io/component: executor}
    spec:
      containers:
        - name: alfred
          image: alfred-executor
          envFrom:
            - configMapRef: {name: alfred-settings}
            - secretRef: {name: alfred}
            - secretRef: {name: alfred-apis, optional: true}
          resources:
            requests: {cpu: "250m", memory: 256Mi}
            limits: {memory: 1Gi}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: alfred-executor
spec:
  scaleTargetRef: {name: alfred-executor}
  minReplicaCount: 1
  maxReplicaCount: 12
  triggers:
    - type: kafka
      metadata:
        bootstrapServersFromEnv: ALFRED_KAFKA
        consumerGroup: alfred.executor.execute
        topic: alfred.execute
        lagThreshold: "500"
        offsetResetPolicy: earliest
