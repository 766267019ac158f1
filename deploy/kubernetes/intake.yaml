# To watch a folder, mount its volume here at the path that alfred.yaml names.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: alfred-intake
spec:
  # More are safe, but no faster.
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/component: intake}
  template:
    metadata:
      labels: {app.kubernetes.io/component: intake}
    spec:
      containers:
        - name: alfred
          image: alfred-intake
          envFrom:
            - configMapRef: {name: alfred-settings}
            - secretRef: {name: alfred}
            - secretRef: {name: alfred-mail, optional: true}
          resources:
            requests: {cpu: "100m", memory: 256Mi}
            limits: {memory: 1Gi}
