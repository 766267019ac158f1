# Needs KEDA, your Kafka and PostgreSQL, and a Secret named alfred: see docs/operations.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: alfred
labels:
  - pairs: {app.kubernetes.io/name: alfred}
    includeSelectors: true
resources: [operator.yaml, extractor.yaml, mapper.yaml, reviewer.yaml, executor.yaml, gateway.yaml, intake.yaml]
patches:
  - path: pod.patch.yaml
    target: {kind: Deployment}
configMapGenerator:
  - name: alfred-settings
    literals:
      - ALFRED_KAFKA=kafka.kafka.svc:9092
      - ALFRED_CONFIG=/config/alfred.yaml
      - ALFRED_TOPIC_PREFIX=
      # openai or gemini, with the key in the Secret alfred-model.
      - ALFRED_LLM=none
      # The ingress's addresses. Without them, all sign-ins count as coming from one.
      # - FORWARDED_ALLOW_IPS=10.0.0.0/8
      # Add each variable that alfred.yaml names as ${NAME}.
  # Add each spec and overlay that alfred.yaml names.
  - name: alfred-config
    files: [alfred.yaml]
# Puts ALFRED_TOPIC_PREFIX before the names that KEDA watches.
replacements:
  - source: {kind: ConfigMap, name: alfred-settings, fieldPath: data.ALFRED_TOPIC_PREFIX}
    targets:
      - select: {kind: ScaledObject}
        fieldPaths: [spec.triggers.*.metadata.topic, spec.triggers.*.metadata.consumerGroup]
        options: {delimiter: alfred., index: 0}
# Give each a newName in the registry that you push to.
images:
  - {name: alfred-operator, newTag: 0.2.0}
  - {name: alfred-extractor, newTag: 0.2.0}
  - {name: alfred-mapper, newTag: 0.2.0}
  - {name: alfred-reviewer, newTag: 0.2.0}
  - {name: alfred-executor, newTag: 0.2.0}
  - {name: alfred-gateway, newTag: 0.2.0}
  - {name: alfred-intake, newTag: 0.2.0}
