# promtool test rules deploy/prometheus/alerts.test.yml
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: a healthy service raises nothing, whatever its probes and callers get wrong
    interval: 1m
    input_series:
      - {series: 'up{job="mctn", instance="a"}', values: 1x30}
      - {series: 'up{job="other", instance="b"}', values: 0x30}
      - {series: 'mctn_workers{job="mctn", instance="a"}', values: 1x30}
      - {series: 'mctn_model_info{job="mctn", model="base", device="cpu"}', values: 1x30}
      - {series: 'process_cpu_seconds_total{job="mctn", instance="a"}', values: 0+9x9 0+9x20}
      - {series: 'process_cpu_seconds_total{job="other", instance="b"}', values: 9 1 9 1 9 1 9x24}
      - {series: 'mctn_requests_total{route="/predict", status="200"}', values: 0+1000x30}
      - {series: 'mctn_requests_total{route="/predict", status="422"}', values: 0+500x30}
      - {series: 'mctn_requests_total{route="/predict", status="429"}', values: 0+5x30}
      - {series: 'mctn_requests_total{route="/predict", status="500"}', values: 0+5x30}
      - {series: 'mctn_requests_total{route="/health/ready", status="503"}', values: 0+500x30}
      - {series: 'mctn_queue_duration_seconds_bucket{model="base", le="0.5"}', values: 0+97x30}
      - {series: 'mctn_queue_duration_seconds_bucket{model="base", le="1.0"}', values: 0+100x30}
      - {series: 'mctn_queue_duration_seconds_bucket{model="base", le="+Inf"}', values: 0+100x30}
    promql_expr_test:
      - {expr: "count_over_time(ALERTS[30m])", eval_time: 30m, exp_samples: []}

  - name: one instance stops, then the other
    interval: 1m
    input_series:
      - {series: 'up{job="mctn", instance="a"}', values: 1 0x19}
      - {series: 'up{job="mctn", instance="b"}', values: 1x9 0x10}
      - {series: 'mctn_workers{job="mctn", instance="a"}', values: 1 stale}
      - {series: 'mctn_workers{job="mctn", instance="b"}', values: 1x9 stale}
    alert_rule_test:
      - {alertname: MctnInstanceDown, eval_time: 4m}
      - alertname: MctnInstanceDown
        eval_time: 8m
        exp_alerts:
          - exp_labels: {severity: warning, job: mctn, instance: a}
            exp_annotations: {summary: "a does not answer, though others do."}
      - {alertname: MctnDown, eval_time: 11m}
      - alertname: MctnDown
        eval_time: 13m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: No mctn instance answers.}
      - {alertname: MctnInstanceDown, eval_time: 20m}

  - name: restarts
    interval: 1m
    input_series:
      - {series: 'mctn_workers{job="mctn", instance="a"}', values: 1x12}
      - series: 'process_cpu_seconds_total{job="mctn", instance="a"}'
        values: 1+9x2 1+9x2 1+9x2 1+9x2
    alert_rule_test:
      - {alertname: MctnRestarting, eval_time: 8m}
      - alertname: MctnRestarting
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, job: mctn, instance: a}
            exp_annotations: {summary: a keeps restarting. Check its memory limit and its log.}

  - name: failures and refusals on either protocol, among many probes
    interval: 1m
    input_series:
      - {series: 'mctn_requests_total{route="/predict", status="200"}', values: 0+85x20}
      - {series: 'mctn_requests_total{route="/predict", status="429"}', values: 0+10x20}
      - series: 'mctn_requests_total{route="/v2/models/{name}/infer", status="500"}'
        values: 0+5x20
      - {series: 'mctn_requests_total{route="/health/live", status="200"}', values: 0+9000x20}
    alert_rule_test:
      - {alertname: MctnFailing, eval_time: 4m}
      - alertname: MctnFailing
        eval_time: 8m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: 5% of requests fail. The log has the place.}
      - {alertname: MctnOverloaded, eval_time: 8m}
      - alertname: MctnOverloaded
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: 10% of requests get a 429. Add capacity.}

  - name: long waits
    interval: 1m
    input_series:
      - {series: 'mctn_queue_duration_seconds_bucket{model="base", le="0.5"}', values: 0+90x20}
      - {series: 'mctn_queue_duration_seconds_bucket{model="base", le="1.0"}', values: 0+100x20}
      - {series: 'mctn_queue_duration_seconds_bucket{model="base", le="+Inf"}', values: 0+100x20}
    alert_rule_test:
      - {alertname: MctnSlow, eval_time: 8m}
      - alertname: MctnSlow
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, model: base}
            exp_annotations: {summary: One request in 20 waits over half a second for base.}

  - name: a restart that loses the GPU
    interval: 1m
    input_series:
      - series: 'mctn_model_info{job="mctn", instance="a", model="base", device="cuda"}'
        values: 1x9 stale
      - series: 'mctn_model_info{job="mctn", instance="a", model="base", device="cpu"}'
        values: _x10 1x10
    alert_rule_test:
      - {alertname: MctnLeftTheGpu, eval_time: 9m}
      - alertname: MctnLeftTheGpu
        eval_time: 18m
        exp_alerts:
          - exp_labels: {severity: warning, job: mctn, instance: a, model: base, device: cpu}
            exp_annotations: {summary: "base runs on the CPU at a, and had a GPU."}

  - name: after six hours one model turns negative, one gets busier, and one is too quiet to tell
    interval: 5m
    input_series:
      - {series: 'mctn_predictions_total{model="base", label="positive"}', values: 0+500x72 36000x30}
      - {series: 'mctn_predictions_total{model="base", label="negative"}', values: 0+500x103}
      - series: 'mctn_predictions_total{model="fast", label="positive"}'
        values: 0+500x72 41000+5000x30
      - series: 'mctn_predictions_total{model="fast", label="negative"}'
        values: 0+500x72 41000+5000x30
      - {series: 'mctn_predictions_total{model="rare", label="positive"}', values: 0+5x72 360x30}
      - {series: 'mctn_predictions_total{model="rare", label="negative"}', values: 0+5x103}
    alert_rule_test:
      - {alertname: MctnLabelDrift, eval_time: 7h}
      - alertname: MctnLabelDrift
        eval_time: 8h
        exp_alerts:
          - exp_labels: {severity: info, model: base}
            exp_annotations:
              summary: The mix of labels from base has moved. Look at what it is sent.
