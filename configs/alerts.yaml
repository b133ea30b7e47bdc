# Prometheus alert rules for topicgate. For the Prometheus Operator, put `groups` under a PrometheusRule's `spec`.
groups:
  - name: topicgate
    rules:
      - alert: TopicgateTopicMissing
        expr: topicgate_missing_topics > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: Milvus asks for a topic that is not provisioned, or has no ACL
          description: Writes to it hang or fail on {{ $labels.instance }}. Run `topicgate check` to name it, and have it provisioned.
      - alert: TopicgateRequestsDenied
        expr: sum by (instance, reason) (rate(topicgate_decisions_total{verdict="deny"}[5m])) > 0
        labels: {severity: warning}
        annotations:
          summary: topicgate refuses requests ({{ $labels.reason }})
          description: Run `topicgate report` on the log of {{ $labels.instance }} for the topics and the fix.
      - alert: TopicgateWouldDeny
        expr: sum by (instance, reason) (rate(topicgate_decisions_total{verdict="would_deny"}[15m])) > 0
        labels: {severity: info}
        annotations:
          summary: Enforcing would refuse requests ({{ $labels.reason }})
          description: Run `topicgate report` on the log of {{ $labels.instance }} before you leave audit mode.
      - alert: TopicgateNotEnforcing
        expr: topicgate_policy_info{mode="audit"}
        for: 24h
        labels: {severity: warning}
        annotations:
          summary: topicgate has been in audit mode for a day
          description: Topics can be created through {{ $labels.instance }} until policy.mode is enforce.
      - alert: TopicgateKafkaUnreachable
        expr: topicgate_kafka_up == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: topicgate cannot reach or log in to Kafka
          description: The "waiting for Kafka" lines of {{ $labels.instance }} give the cause.
      - alert: TopicgateUpstreamErrors
        expr: sum by (instance, kind) (rate(topicgate_upstream_errors_total[5m])) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Connections to brokers keep failing ({{ $labels.kind }})
          description: The "connection closed" lines of {{ $labels.instance }} name the broker.
      - alert: TopicgateLimitReached
        expr: increase(topicgate_client_errors_total{kind=~"limit|stalled"}[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: topicgate closed a connection at one of its limits
          description: The "connection closed" line of {{ $labels.instance }} names the setting.
      - alert: TopicgateReloadFailed
        expr: topicgate_last_reload_successful == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The settings on disk are not the ones in force
          description: "{{ $labels.instance }} keeps its old policy, and may not start again with these files."
      - alert: TopicgateAuditIncomplete
        expr: increase(topicgate_audit_dropped_total[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: Audit events got no line of their own
          description: A flood of distinct names, or a blocked audit.path, on {{ $labels.instance }}.
