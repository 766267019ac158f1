apiVersion: apps/v1
kind: Deployment
metadata:
  name: alfred-operator
spec:
  selector:
    matchLabels: {app.kubernetes.io/component: operator}
  template:
    metadata:
      labels: {app.kubernetes.io/component: operator}
    spec:
      containers:
        - name: alfred
          image: alfred-operator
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
  name: alfred-operator
spec:
  scaleTargetRef: {name: alfred-operator}
  minReplicaCount: 1
  maxReplicaCount: 12
  triggers:
    - type: kafka
      metadata:
        bootstrapServersFromEnv: ALFRED_KAFKA
        consumerGroup: alfred.operator.requests
        topic: alfred.requests
        lagThreshold: "500"
        offsetResetPolicy: earliest
    - type: kafka
      metadata:
        bootstrapServersFromEnv: ALFRED_KAFKA
        consumerGroup: alfred.operator.documents
        topic: alfred.documents
        lagThreshold: "500"
        offsetResetPolicy: earliest
    - type: kafka
      metadata:
        bootstrapServersFromEnv: ALFRED_KAFKA
        consumerGroup: alfred.operator.decisions
        topic: alfred.decisions
        lagThreshold: "500"
        offsetResetPolicy: earliest
    - type: kafka
      metadata:
        bootstrapServersFromEnv: ALFRED_KAFKA
        consumerGroup: alfred.operator.replies
        topic: alfred.replies
        lagThreshold: "500"
        offsetResetPolicy: earliest
    - type: kafka
      metadata:
        bootstrapServersFromEnv: ALFRED_KAFKA
        consumerGroup: alfred.operator.plan
        topic: alfred.plan
        lagThreshold: "500"
        offsetResetPolicy: earliest
