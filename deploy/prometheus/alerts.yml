groups:
  - name: alfred
    rules:
      # The intake and the gateway are optional, so they count as missing for a day after they ran.
      - alert: AlfredServiceMissing
        expr: >-
          absent(alfred_messages_in_flight{service="operator"})
          or absent(alfred_messages_in_flight{service="extractor"})
          or absent(alfred_messages_in_flight{service="mapper"})
          or absent(alfred_messages_in_flight{service="reviewer"})
          or absent(alfred_messages_in_flight{service="executor"})
          or (max by (service) (max_over_time(alfred_serving{service=~"intake|gateway"}[1d]))
          unless max by (service) (alfred_serving))
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: "No replica of {{ $labels.service }} is running."
          runbook: docs/operations.md#alfredservicemissing
      - alert: AlfredNotReady
        expr: alfred_ready == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot consume or cannot reach the database."
          runbook: docs/operations.md#alfrednotready
      - alert: AlfredOutage
        expr: sum by (service, code) (rate(alfred_retries_total{code!~"internal_error|api_.*|no_reply|reply_broken|not_sent"}[2m])) > 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.service }} is waiting out {{ $labels.code }}."
          runbook: docs/operations.md#alfredoutage
      - alert: AlfredBacklog
        expr: sum by (service, topic) (alfred_consumer_lag) > 1000
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.service }} is behind on {{ $labels.topic }}."
          runbook: docs/operations.md#alfredbacklog
      - alert: AlfredDeadLetters
        expr: sum by (topic) (increase(alfred_dead_letters_total[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "Messages on {{ $labels.topic }} were set aside."
          runbook: docs/operations.md#alfreddeadletters
      - alert: AlfredUnknownOutcomes
        expr: max(alfred_unknown_outcomes) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "A write may or may not have taken place."
          runbook: docs/operations.md#alfredunknownoutcomes
      - alert: AlfredRunsWaiting
        expr: max by (status) (alfred_oldest_waiting_seconds) > 2 * 86400
        labels: {severity: warning}
        annotations:
          summary: "A run has been at {{ $labels.status }} for over two days."
          runbook: docs/operations.md#alfredrunswaiting
      - alert: AlfredApiErrors
        expr: >-
          sum by (api) (rate(alfred_api_replies_total{status=~"5..|401|403|none"}[10m]))
          / sum by (api) (rate(alfred_api_replies_total[10m])) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Over a tenth of the calls to {{ $labels.api }} fail."
          runbook: docs/operations.md#alfredapierrors
      - alert: AlfredRunsFailing
        expr: sum(rate(alfred_runs_total{status="failed"}[30m])) / sum(rate(alfred_runs_total[30m])) > 0.2
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Over a fifth of the runs fail."
          runbook: docs/operations.md#alfredrunsfailing
      - alert: AlfredIntakeDown
        expr: max by (source) (alfred_intake_source_up) == 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "No post comes in from {{ $labels.source }}."
          runbook: docs/operations.md#alfredintakedown
