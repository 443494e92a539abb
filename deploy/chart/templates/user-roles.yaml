{{- if and .Values.rbac.create .Values.rbac.userRoles }}
# For people and scripts. The chart binds nobody to them.
{{- range $role := list "viewer" "operator" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "sluice.clusterName" $ }}-{{ $role }}
  labels: {{- include "sluice.labels" $ | nindent 4 }}
rules:
  - { apiGroups: [""], resources: [nodes, pods], verbs: [list] }
  {{- if eq $role "operator" }}
  - { apiGroups: [""], resources: [nodes], verbs: [patch] }
  - { apiGroups: [""], resources: [pods/eviction], verbs: [create] }
  {{- end }}
{{- end }}
{{- end }}
