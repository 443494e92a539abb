apiVersion: v1
kind: Service
metadata: {{- include "sluice.metadata" . | nindent 2 }}
spec:
  selector: {{- include "sluice.selector" . | nindent 4 }}
  ports:
    {{- if .Values.login.enabled }}
    - { name: web, port: {{ .Values.ports.web }}, targetPort: web, appProtocol: http }
    {{- end }}
    - { name: api, port: {{ .Values.ports.api }}, targetPort: api, appProtocol: http }
