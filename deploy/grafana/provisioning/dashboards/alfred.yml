apiVersion: 1
providers:
  - name: Alfred
    folder: Alfred
    type: file
    options: {path: /dashboards}
