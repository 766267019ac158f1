# Each alert is quiet at first and fires once its condition has lasted: promtool test rules FILE
rule_files: [alerts.yml]
evaluation_interval: 1m
tests:
  - interval: 1m
    input_series:
      - {series: 'alfred_messages_in_flight{service="operator"}', values: 0x60}
      - {series: 'alfred_messages_in_flight{service="extractor"}', values: 0x60}
      - {series: 'alfred_messages_in_flight{service="mapper"}', values: 0x10 stale}
      - {series: 'alfred_messages_in_flight{service="reviewer"}', values: 0x60}
      - {series: 'alfred_messages_in_flight{service="executor"}', values: 0x60}
      - {series: 'alfred_serving{service="intake"}', values: 1x10 stale}
      - {series: 'alfred_serving{service="gateway", instance="a"}', values: 1x10 stale}
      - {series: 'alfred_serving{service="gateway", instance="b"}', values: 1x60}
    alert_rule_test:
      - {alertname: AlfredServiceMissing, eval_time: 12m}
      - alertname: AlfredServiceMissing
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical, service: intake}
            exp_annotations:
              summary: No replica of intake is running.
              runbook: docs/operations.md#alfredservicemissing
          - exp_labels: {severity: critical, service: mapper}
            exp_annotations:
              summary: No replica of mapper is running.
              runbook: docs/operations.md#alfredservicemissing
  - interval: 1m
    input_series:
      - {series: 'alfred_ready{instance="a"}', values: 1x10 0x20}
    alert_rule_test:
      - {alertname: AlfredNotReady, eval_time: 14m}
      - alertname: AlfredNotReady
        eval_time: 17m
        exp_alerts:
          - exp_labels: {severity: critical, instance: a}
            exp_annotations:
              summary: a cannot consume or cannot reach the database.
              runbook: docs/operations.md#alfrednotready
  - interval: 1m
    input_series:
      - {series: 'alfred_retries_total{service="mapper",code="model_unavailable"}', values: 0+5x30}
    alert_rule_test:
      - {alertname: AlfredOutage, eval_time: 8m}
      - alertname: AlfredOutage
        eval_time: 13m
        exp_alerts:
          - exp_labels: {severity: critical, service: mapper, code: model_unavailable}
            exp_annotations:
              summary: mapper is waiting out model_unavailable.
              runbook: docs/operations.md#alfredoutage
  - interval: 1m
    input_series:
      - {series: 'alfred_consumer_lag{service="extractor",topic="alfred.scans",instance="a"}', values: 600x30}
      - {series: 'alfred_consumer_lag{service="extractor",topic="alfred.scans",instance="b"}', values: 600x30}
    alert_rule_test:
      - {alertname: AlfredBacklog, eval_time: 10m}
      - alertname: AlfredBacklog
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, service: extractor, topic: alfred.scans}
            exp_annotations:
              summary: extractor is behind on alfred.scans.
              runbook: docs/operations.md#alfredbacklog
  - interval: 1m
    input_series:
      - {series: 'alfred_dead_letters_total{topic="alfred.requests"}', values: 0x10 1x10}
    alert_rule_test:
      - {alertname: AlfredDeadLetters, eval_time: 9m}
      - alertname: AlfredDeadLetters
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: warning, topic: alfred.requests}
            exp_annotations:
              summary: Messages on alfred.requests were set aside.
              runbook: docs/operations.md#alfreddeadletters
  - interval: 1m
    input_series:
      - {series: 'alfred_unknown_outcomes', values: 0x10 1x20}
    alert_rule_test:
      - {alertname: AlfredUnknownOutcomes, eval_time: 13m}
      - alertname: AlfredUnknownOutcomes
        eval_time: 17m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: A write may or may not have taken place.
              runbook: docs/operations.md#alfredunknownoutcomes
  - interval: 1m
    input_series:
      - {series: 'alfred_oldest_waiting_seconds{status="needs_approval"}', values: 172200+60x30}
    alert_rule_test:
      - {alertname: AlfredRunsWaiting, eval_time: 5m}
      - alertname: AlfredRunsWaiting
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: warning, status: needs_approval}
            exp_annotations:
              summary: A run has been at needs_approval for over two days.
              runbook: docs/operations.md#alfredrunswaiting
  - interval: 1m
    input_series:
      - {series: 'alfred_api_replies_total{api="shop",status="201"}', values: 0+10x60}
      - {series: 'alfred_api_replies_total{api="shop",status="503"}', values: 0x20 0+10x40}
    alert_rule_test:
      - {alertname: AlfredApiErrors, eval_time: 20m}
      - alertname: AlfredApiErrors
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: warning, api: shop}
            exp_annotations:
              summary: Over a tenth of the calls to shop fail.
              runbook: docs/operations.md#alfredapierrors
  - interval: 1m
    input_series:
      - {series: 'alfred_runs_total{status="succeeded"}', values: 0+10x90}
      - {series: 'alfred_runs_total{status="failed"}', values: 0x30 0+10x60}
    alert_rule_test:
      - {alertname: AlfredRunsFailing, eval_time: 30m}
      - alertname: AlfredRunsFailing
        eval_time: 70m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Over a fifth of the runs fail.
              runbook: docs/operations.md#alfredrunsfailing
  - interval: 1m
    input_series:
      - {series: 'alfred_intake_source_up{source="invoices"}', values: 1x10 0x30}
    alert_rule_test:
      - {alertname: AlfredIntakeDown, eval_time: 20m}
      - alertname: AlfredIntakeDown
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning, source: invoices}
            exp_annotations:
              summary: No post comes in from invoices.
              runbook: docs/operations.md#alfredintakedown
