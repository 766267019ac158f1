apiVersion: apps/v1
kind: Deployment
metadata:
  name: alfred-extractor
spec:
  selector:
    matchLabels: {app.kubernetes.io/component: extractor}
  template:
    metadata:
      labels: {app.kubernetes.io/component: extractor}
    spec:
      containers:
        - name: alfred
          image: alfred-extractor
          envFrom:
            - configMapRef: {name: alfred-settings}
            - secretRef: {name: alfred}
            - secretRef: {name: alfred-model, optional: true}
          env:
            - {name: ALFRED_EXTRACT_WORKERS, value: "1"}
            - {name: ALFRED_SCAN_WORKERS, value: "1"}
          resources:
            requests: {cpu: "1", memory: 1536Mi}
            # A worker refuses a document at 4 GiB. With less for each, the pod would be killed first.
            limits: {memory: 9Gi}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: alfred-extractor
spec:
  scaleTargetRef: {name: alfred-extractor}
  minReplicaCount: 1
  maxReplicaCount: 12
  triggers:
    - type: kafka
      metadata:
        bootstrapServersFromEnv: ALFRED_KAFKA
        consumerGroup: alfred.extractor.extract
        topic: alfred.extract
        lagThreshold: "200"
        offsetResetPolicy: earliest
    - type: kafka
      metadata:
        bootstrapServersFromEnv: ALFRED_KAFKA
        consumerGroup: alfred.extractor.scans
        topic: alfred.scans
        lagThreshold: "10"
        offsetResetPolicy: earliest
