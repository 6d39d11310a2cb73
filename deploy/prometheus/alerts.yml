# After changing a rule, run: promtool test rules deploy/prometheus/alerts.test.yml
# Ratios count only the routes that score, so that probes can neither dilute nor raise them.
groups:
  - name: mctn
    rules:
      - alert: MctnDown
        expr: absent(mctn_workers)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No mctn instance answers.

      - alert: MctnInstanceDown
        expr: up{job="mctn"} == 0 and on () count(mctn_workers)
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} does not answer, though others do."

      - alert: MctnRestarting
        expr: resets(process_cpu_seconds_total[30m]) >= 3 and on (job, instance) mctn_workers
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} keeps restarting. Check its memory limit and its log."

      - alert: MctnFailing
        expr: |
          sum(rate(mctn_requests_total{route=~"/predict|/report|POST /|.*/infer", status=~"5.."}[5m]))
            / sum(rate(mctn_requests_total{route=~"/predict|/report|POST /|.*/infer"}[5m])) > 0.01
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value | humanizePercentage }} of requests fail. The log has the place."

      - alert: MctnOverloaded
        expr: |
          sum(rate(mctn_requests_total{route=~"/predict|/report|POST /|.*/infer", status="429"}[5m]))
            / sum(rate(mctn_requests_total{route=~"/predict|/report|POST /|.*/infer"}[5m])) > 0.01
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of requests get a 429. Add capacity."

      # On waiting, not on whole latency, which a long transcript rightly has much of.
      - alert: MctnSlow
        expr: |
          histogram_quantile(0.95, sum by (model, le) (rate(mctn_queue_duration_seconds_bucket[5m])))
            > 0.5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "One request in 20 waits over half a second for {{ $labels.model }}."

      - alert: MctnLeftTheGpu
        expr: |
          mctn_model_info{device="cpu"}
            and on (job, model) max_over_time(mctn_model_info{device="cuda"}[1d])
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.model }} runs on the CPU at {{ $labels.instance }}, and had a GPU."

  - name: mctn-labels
    interval: 2m
    rules:
      - record: model_label:mctn_predictions:increase1h
        expr: sum by (model, label) (increase(mctn_predictions_total[1h]))

      - record: model_label:mctn_predictions:increase1d_before
        expr: sum by (model, label) (increase(mctn_predictions_total[1d] offset 3h))

      # The share of predictions that would have to change label to restore the earlier mix.
      - alert: MctnLabelDrift
        expr: |
          sum by (model) (abs(
            model_label:mctn_predictions:increase1h / on (model) group_left ()
              (sum by (model) (model_label:mctn_predictions:increase1h) >= 1000)
            -
            model_label:mctn_predictions:increase1d_before / on (model) group_left ()
              (sum by (model) (model_label:mctn_predictions:increase1d_before) >= 1000)
          )) / 2 > 0.2
        for: 1h
        labels: {severity: info}
        annotations:
          summary: "The mix of labels from {{ $labels.model }} has moved. Look at what it is sent."
