apiVersion: apps/v1
kind: Deployment
metadata:
  name: alfred-gateway
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/component: gateway}
  template:
    metadata:
      labels: {app.kubernetes.io/component: gateway}
    spec:
      containers:
        - name: alfred
          image: alfred-gateway
          envFrom:
            - configMapRef: {name: alfred-settings}
            - secretRef: {name: alfred}
          resources:
            requests: {cpu: "250m", memory: 256Mi}
            # A preview is refused at 3 GiB. With less, the pod would be killed first.
            limits: {memory: 4Gi}
          ports:
            - {name: http, containerPort: 8080}
---
apiVersion: v1
kind: Service
metadata:
  name: alfred-gateway
spec:
  selector: {app.kubernetes.io/component: gateway}
  ports:
    - {name: http, port: 80, targetPort: http}
