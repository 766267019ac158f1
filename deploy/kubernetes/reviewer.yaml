apiVersion: apps/v1
kind: Deployment
metadata:
  name: alfred-reviewer
spec:
  selector:
    matchLabels: {app.kubernetes.io/component: reviewer}
  template:
    metadata:
      labels: {app.kubernetes.io/component: reviewer}
    spec:
      containers:
        - name: alfred
          image: alfred-reviewer
          envFrom:
            - configMapRef: {name: alfred-settings}
            - secretRef: {name: alfred}
          resources:
            requests: {cpu: "250m", memory: 256Mi}
            limits: {memory: 1Gi}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: alfred-reviewer
spec:
  scaleTargetRef: {name: alfred-reviewer}
  minReplicaCount: 1
  maxReplicaCount: 12
  triggers:
    - type: kafka
      metadata:
        bootstrapServersFromEnv: ALFRED_KAFKA
        consumerGroup: alfred.reviewer.review
        topic: alfred.review
        lagThreshold: "500"
        offsetResetPolicy: earliest
