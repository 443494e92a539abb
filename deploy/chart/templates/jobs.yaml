{{- $jobs := .Values.jobs }}
{{- if and $jobs.namespace .Values.rbac.create }}
{{- $name := printf "%s-jobs" (include "sluice.clusterName" .) }}
# What a caller of --job-from needs. The chart binds only its own accounts to it.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $name }}
  namespace: {{ quote $jobs.namespace }}
  labels: {{- include "sluice.labels" . | nindent 4 }}
rules:
  - { apiGroups: [batch], resources: [cronjobs], verbs: [get] }
  - { apiGroups: [batch], resources: [jobs], verbs: [create] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ $name }}
  namespace: {{ quote $jobs.namespace }}
  labels: {{- include "sluice.labels" . | nindent 4 }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }} }
subjects:
  - { kind: ServiceAccount, name: {{ include "sluice.name" . }}, namespace: {{ quote .Release.Namespace }} }
  {{- if .Values.policy.enabled }}
  - { kind: ServiceAccount, name: {{ include "sluice.name" . }}-policy, namespace: {{ quote .Release.Namespace }} }
  {{- end }}
{{- $cleanUp := dict "apiGroups" (list "batch") "resources" (list "jobs") "verbs" (list "delete") }}
{{ include "sluice.role" (dict "root" . "namespace" $jobs.namespace "suffix" "-clean-up" "rule" $cleanUp) }}
{{- end }}

{{- if $jobs.exampleImage }}
{{- /* systemd runs the upgrade, so it outlives a restart of the container runtime. */}}
{{- $apt := "systemd-run --wait --pipe --collect --setenv=DEBIAN_FRONTEND=noninteractive sh -ec 'apt-get update; apt-get -y --with-new-pkgs -o DPkg::Lock::Timeout=600 -o Dpkg::Options::=--force-confdef -o Dpkg::Options::=--force-confold upgrade'" }}
{{- range $name, $script := dict "reboot" "systemctl reboot" "apt-upgrade" (printf "%s && systemctl reboot" $apt) }}
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: {{ $name }}
  namespace: {{ quote $jobs.namespace }}
  labels: {{- include "sluice.labels" $ | nindent 4 }}
spec:
  # Only a template: it is suspended, and its date never comes.
  suspend: true
  schedule: "0 0 31 2 *"
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: Never
          hostPID: true
          automountServiceAccountToken: false
          nodeSelector: { kubernetes.io/os: linux }
          containers:
            - name: {{ $name }}
              image: {{ quote $jobs.exampleImage }}
              command: [nsenter, -t, "1", -m, -u, -i, -n, -p, --, sh, -c, {{ quote $script }}]
              securityContext: { privileged: true, runAsUser: 0 }
{{- end }}
{{- end }}
