apiVersion: apps/v1
kind: Deployment
metadata:
  name: alfred-mapper
spec:
  selector:
    matchLabels: {app.kubernetes.io/component: mapper}
  template:
    metadata:
      labels: {app.kubernetes.io/component: mapper}
    spec:
      containers:
        - name: alfred
          image: alfred-mapper
          envFrom:
            - configMapRef: {name: alfred-settings}
            - secretRef: {name: alfred}
            - secretRef: {name: alfred-model, optional: true}
          resources:
            requests: {cpu: "250m", memory: 256Mi}
            limits: {memory: 1Gi}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: alfred-mapper
spec:
  scaleTargetRef: {name: alfred-mapper}
  minReplicaCount: 1
  maxReplicaCount: 12
  triggers:
    - type: kafka
      metadata:
        bootstrapServersFromEnv: ALFRED_KAFKA
        consumerGroup: alfred.mapper.map
        topic: alfred.map
        lagThreshold: "500"
        offsetResetPolicy: earliest
