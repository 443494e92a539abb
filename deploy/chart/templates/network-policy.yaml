{{- $policy := .Values.networkPolicy }}
{{- if $policy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "sluice.metadata" . | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "sluice.selector" . | nindent 6 }}
  policyTypes: [Ingress{{ if $policy.egress }}, Egress{{ end }}]
  ingress:
    {{- if .Values.login.enabled }}
    - ports: [{ port: {{ .Values.ports.web }} }]
      from: {{- toYaml $policy.webFrom | nindent 8 }}
    {{- end }}
    - ports: [{ port: {{ .Values.ports.api }} }]
      from: {{- toYaml $policy.apiFrom | nindent 8 }}
    {{- if .Values.policy.enabled }}
    - ports: [{ port: {{ .Values.ports.api }} }]
      from:
        - podSelector:
            matchLabels: { app.kubernetes.io/name: sluice-policy, app.kubernetes.io/instance: {{ quote .Release.Name }} }
    {{- end }}
  {{- with $policy.egress }}
  egress: {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}
