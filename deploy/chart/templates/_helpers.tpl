{{- define "sluice.name" -}}
{{ ternary .Release.Name (printf "%s-sluice" .Release.Name) (contains "sluice" .Release.Name) }}
{{- end }}

{{/* For objects outside the namespace, which a namesake release in another would clash with. */}}
{{- define "sluice.clusterName" -}}
{{ include "sluice.name" . }}.{{ .Release.Namespace }}
{{- end }}

{{- define "sluice.selector" -}}
app.kubernetes.io/name: sluice
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "sluice.labels" -}}
{{ include "sluice.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{- define "sluice.metadata" -}}
name: {{ include "sluice.name" . }}
namespace: {{ .Release.Namespace | quote }}
labels: {{- include "sluice.labels" . | nindent 2 }}
{{- end }}

{{- define "sluice.allowedHosts" -}}
{{- $name := include "sluice.name" . }}
{{- $service := printf "%s.%s" $name .Release.Namespace }}
{{- $hosts := list $name $service (printf "%s.svc" $service) (printf "%s.svc.cluster.local" $service) }}
{{- if .Values.login.enabled }}
{{- $hosts = append $hosts (urlParse .Values.login.url).host }}
{{- end }}
{{- concat $hosts .Values.allowedHosts | join "," }}
{{- end }}

{{- define "sluice.containerSecurity" -}}
allowPrivilegeEscalation: false
readOnlyRootFilesystem: true
capabilities: { drop: [ALL] }
{{- end }}

{{/* Takes a list: the variable, the Secret and its key. */}}
{{- define "sluice.secretEnv" -}}
- name: {{ index . 0 }}
  valueFrom:
    secretKeyRef: { name: {{ index . 1 | quote }}, key: {{ index . 2 }} }
{{- end }}

{{- define "sluice.validate" -}}
{{- if not (or .Values.login.enabled .Values.kubernetesTokens) }}
{{- fail "Nobody could sign in: set login.enabled or kubernetesTokens." }}
{{- end }}
{{- if and .Values.ingress.enabled (not .Values.login.enabled) }}
{{- fail "The Ingress leads to the login proxy: set login.enabled too." }}
{{- end }}
{{- if and .Values.monitoring.serviceMonitor (not .Values.kubernetesTokens) }}
{{- fail "Prometheus presents a Kubernetes token: set kubernetesTokens too." }}
{{- end }}
{{- if and (or .Values.policy.enabled .Values.jobs.exampleImage) (not .Values.jobs.namespace) }}
{{- fail "Maintenance Jobs need a namespace: set jobs.namespace." }}
{{- end }}
{{- if and .Values.readOnly .Values.jobs.namespace }}
{{- fail "A read-only Sluice makes no Jobs: unset jobs.namespace, or readOnly." }}
{{- end }}
{{- if and .Values.policy.enabled (not .Values.kubernetesTokens) }}
{{- fail "The policy presents a Kubernetes token: set kubernetesTokens too." }}
{{- end }}
{{- if and .Values.policy.enabled .Values.policy.surge .Values.rbac.create (not .Values.rbac.surge) }}
{{- fail "policy.surge takes the right to restart Deployments: set rbac.surge too." }}
{{- end }}
{{- if and .Values.readOnly (or .Values.rbac.surge .Values.rbac.budgetBypass) }}
{{- fail "A read-only Sluice has no use for rbac.surge or rbac.budgetBypass: unset them, or readOnly." }}
{{- end }}
{{- end }}
