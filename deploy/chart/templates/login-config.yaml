{{- if .Values.login.enabled }}
apiVersion: v1
kind: ConfigMap
metadata: {{- include "sluice.metadata" . | nindent 2 }}
data:
  oauth2-proxy.yaml: | {{- include "sluice.loginConfig" . | nindent 4 }}
{{- end }}
