# The chart fills in the words in capitals. docs/operating/alerts.md has a section for each alert.
- alert: ThornbillRoleDown
  expr: ABSENT_ROLES
  for: 2m
  labels: { severity: critical }
  annotations:
    summary: No {{ $labels.role }} is running.

- alert: ThornbillUnownedPartitions
  expr: >-
    max by (queue) (thornbill_queue_partitions{OURS})
    - (sum by (queue) (thornbill_owned_partitions{OURS}) or 0 * max by (queue) (thornbill_queue_partitions{OURS}))
    > 0
  for: 3m
  labels: { severity: critical }
  annotations:
    summary: Nobody processes {{ $value }} partitions of {{ $labels.queue }}.

- alert: ThornbillOutage
  expr: sum by (role) (thornbill_outage{OURS}) > 0
  for: 2m
  labels: { severity: critical }
  annotations:
    summary: '{{ $labels.role }} is waiting for PostgreSQL or Kafka.'

- alert: ThornbillLag
  expr: max by (topic) (thornbill_consumer_lag{OURS}) > MAX_LAG
  for: 5m
  labels: { severity: warning }
  annotations:
    summary: '{{ $value | humanize }} messages wait in {{ $labels.topic }}.'

- alert: ThornbillDeadLetters
  expr: sum(increase(thornbill_dead_letters_total{OURS}[15m])) > 0
  labels: { severity: warning }
  annotations:
    summary: About {{ $value | humanize }} messages could not be processed in 15 minutes.

- alert: ThornbillRefusingDevices
  expr: >-
    sum by (protocol) (rate(thornbill_transport_refusals_total{OURS,reason=~"busy|unavailable"}[5m]))
    > 0.1
  for: 5m
  labels: { severity: critical }
  annotations:
    summary: Devices on {{ $labels.protocol }} are being told to try again later.

- alert: ThornbillSaturated
  expr: max by (pod) (nodejs_eventloop_lag_p99_seconds{OURS}) > 0.5
  for: 10m
  labels: { severity: warning }
  annotations:
    summary: '{{ $labels.pod }} has more work than its one core can do.'

- alert: ThornbillHeldMessages
  expr: max by (topic) (thornbill_held_messages_due{OURS}) > MAX_LAG
  for: 15m
  labels: { severity: warning }
  annotations:
    summary: '{{ $value | humanize }} held messages of {{ $labels.topic }} wait for their turn.'

- alert: ThornbillJobFailing
  expr: max by (name) (thornbill_job_failing{OURS}) > 0
  for: 30m
  labels: { severity: warning }
  annotations:
    summary: The background job "{{ $labels.name }}" fails.

- alert: ThornbillDiskFilling
  expr: >-
    kubelet_volume_stats_available_bytes{OUR_VOLUMES} / kubelet_volume_stats_capacity_bytes{OUR_VOLUMES}
    < 0.15
  for: 5m
  labels: { severity: critical }
  annotations:
    summary: '{{ $labels.persistentvolumeclaim }} has only {{ $value | humanizePercentage }} of its space left.'
