# promtool test rules deploy/alerts.test.yaml
rule_files: [chart/alerts.yaml]
tests:
  - name: a run that stands still alerts; one that moves or waits for its window does not
    interval: 1m
    input_series:
      - { series: 'sluice_run_idle_seconds{run="stuck", state="running"}', values: 0+60x90 }
      - { series: 'sluice_run_idle_seconds{run="moving", state="running"}', values: 600x90 }
      - { series: 'sluice_run_idle_seconds{run="scheduled", state="queued"}', values: 0+60x90 }
    alert_rule_test:
      - { alertname: SluiceRunStuck, eval_time: 60m, exp_alerts: [] }
      - { alertname: SluiceRunPaused, eval_time: 70m, exp_alerts: [] }
      - alertname: SluiceRunStuck
        eval_time: 70m
        exp_alerts:
          - exp_labels: { severity: warning, run: stuck, state: running }
            exp_annotations:
              summary: Run stuck has made no progress for an hour.
              description: '"sluice show stuck" says what it waits for.'

  - name: a long pause alerts, and a short one does not
    interval: 1m
    input_series:
      - { series: 'sluice_run_idle_seconds{run="long", state="paused"}', values: 0+60x30 }
      - { series: 'sluice_run_idle_seconds{run="short", state="paused"}', values: 0+60x10 stale }
    alert_rule_test:
      - alertname: SluiceRunPaused
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: warning, run: long, state: paused }
            exp_annotations:
              summary: Run long is paused, and its nodes stay cordoned.
              description: '"sluice show long" says why. Resume or cancel it.'

  - name: a maintenance without its client alerts
    interval: 1m
    input_series:
      - { series: 'sluice_run_unattended_nodes{run="left"}', values: 0 1x10 }
      - { series: 'sluice_run_unattended_nodes{run="attended"}', values: 0x10 }
    alert_rule_test:
      - alertname: SluiceMaintenanceUnattended
        eval_time: 5m
        exp_alerts:
          - exp_labels: { severity: warning, run: left }
            exp_annotations:
              summary: The client that ran the maintenance of run left is gone.
              description: Look at the node, then mark it done or resume the run with --exec.

  - name: an old cache alerts
    interval: 1m
    input_series:
      - { series: 'sluice_cache_age_seconds{context="lost"}', values: 0+60x20 }
      - { series: 'sluice_cache_age_seconds{context="current"}', values: 30x20 }
    alert_rule_test:
      - alertname: SluiceClusterOutOfReach
        eval_time: 15m
        exp_alerts:
          - exp_labels: { severity: warning, context: lost }
            exp_annotations: { summary: "Sluice does not see lost, so its runs take no step." }

  - name: a server that is gone alerts, and one that moved to another pod does not
    interval: 1m
    input_series:
      - { series: 'sluice_runs{job="gone", state="running"}', values: 1x5 stale }
      - { series: 'sluice_runs{job="moved", instance="old", state="running"}', values: 1x5 stale }
      - { series: 'sluice_runs{job="moved", instance="new", state="running"}', values: _x8 1x30 }
    alert_rule_test:
      - alertname: SluiceDown
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: warning, job: gone }
            exp_annotations: { summary: "Sluice cannot be scraped, so nobody watches its runs." }
