# Prometheus rules. With monitoring.rules the chart installs them as a PrometheusRule; else list this file in rule_files.
groups:
  - name: sluice
    rules:
      - alert: SluiceRunStuck
        expr: sluice_run_idle_seconds{state="running"} > 3600
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Run {{ $labels.run }} has made no progress for an hour.
          description: '"sluice show {{ $labels.run }}" says what it waits for.'
      - alert: SluiceRunPaused
        expr: sluice_run_idle_seconds{state="paused"}
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Run {{ $labels.run }} is paused, and its nodes stay cordoned.
          description: '"sluice show {{ $labels.run }}" says why. Resume or cancel it.'
      - alert: SluiceMaintenanceUnattended
        expr: sluice_run_unattended_nodes > 0
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: The client that ran the maintenance of run {{ $labels.run }} is gone.
          description: Look at the node, then mark it done or resume the run with --exec.
      - alert: SluiceClusterOutOfReach
        expr: sluice_cache_age_seconds > 300
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Sluice does not see {{ $labels.context }}, so its runs take no step.
      - alert: SluiceDown
        # A pod that is gone has no series of its own, so this goes by what was scraped before.
        expr: group by (job) (last_over_time(sluice_runs[1d])) unless group by (job) (sluice_runs)
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Sluice cannot be scraped, so nobody watches its runs.
