{{- define "sluice.binding" -}}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: {{ .kind }}, name: {{ include "sluice.clusterName" .root }}{{ .suffix }} }
subjects:
  - { kind: ServiceAccount, name: {{ include "sluice.name" .root }}, namespace: {{ .root.Release.Namespace | quote }} }
{{- end }}

{{- define "sluice.role" -}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ include "sluice.clusterName" .root }}{{ .suffix }}
  namespace: {{ .namespace }}
  labels: {{- include "sluice.labels" .root | nindent 4 }}
rules:
  - {{ merge .rule (dict "apiGroups" (list "")) | toJson }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ include "sluice.clusterName" .root }}{{ .suffix }}
  namespace: {{ .namespace }}
  labels: {{- include "sluice.labels" .root | nindent 4 }}
{{ include "sluice.binding" (dict "root" .root "kind" "Role" "suffix" .suffix) }}
{{- end }}

{{- define "sluice.operators" -}}
cloudnativepg: { apiGroups: [postgresql.cnpg.io], resources: [clusters] }
elastic: { apiGroups: [elasticsearch.k8s.elastic.co], resources: [elasticsearches] }
jobset: { apiGroups: [jobset.x-k8s.io], resources: [jobsets] }
kubevirt: { apiGroups: [kubevirt.io], resources: [virtualmachineinstances] }
leaderworkerset: { apiGroups: [leaderworkerset.x-k8s.io], resources: [leaderworkersets] }
longhorn: { apiGroups: [longhorn.io], resources: [replicas, settings, volumes] }
openkruise: { apiGroups: [apps.kruise.io], resources: [clonesets] }
rook: { apiGroups: [ceph.rook.io], resources: [cephclusters] }
strimzi: { apiGroups: [kafka.strimzi.io], resources: [kafkas] }
zalando: { apiGroups: [acid.zalan.do], resources: [operatorconfigurations, postgresqls] }
{{- end }}

{{- if .Values.rbac.create }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "sluice.clusterName" . }}
  labels: {{- include "sluice.labels" . | nindent 4 }}
rules:
  # The cache.
  - apiGroups: [""]
    resources:
      - limitranges
      - namespaces
      - nodes
      - persistentvolumeclaims
      - persistentvolumes
      - pods
      - replicationcontrollers
      - resourcequotas
      - services
    verbs: [list, watch]
  - apiGroups: [apps]
    resources: [controllerrevisions, daemonsets, deployments, replicasets, statefulsets]
    verbs: [list, watch]
  - { apiGroups: [batch], resources: [jobs], verbs: [list, watch] }
  - { apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [list, watch] }
  - { apiGroups: [scheduling.k8s.io], resources: [priorityclasses], verbs: [list, watch] }
  - { apiGroups: [storage.k8s.io], resources: [csinodes, storageclasses, volumeattachments], verbs: [list, watch] }
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    verbs: [list, watch]
  - { apiGroups: [admissionregistration.k8s.io], resources: [validatingadmissionpolicies], verbs: [list] }
  - { apiGroups: [karpenter.sh], resources: [nodepools], verbs: [list, watch] }
  # What kubelets and autoscalers say of a pod that does not come up.
  - { apiGroups: [""], resources: [events], verbs: [list, watch] }
  # Whether a replacement's ConfigMap exists. Sluice asks for a table row, which holds no value.
  - { apiGroups: [""], resources: [configmaps], verbs: [get] }
  # Who a caller is, and what they may do. Sluice impersonates nobody.
  - { apiGroups: [authorization.k8s.io], resources: [subjectaccessreviews], verbs: [create] }
  {{- if .Values.kubernetesTokens }}
  - { apiGroups: [authentication.k8s.io], resources: [tokenreviews], verbs: [create] }
  {{- end }}
  # A drain, and so also a preview's dry run of it.
  - { apiGroups: [""], resources: [nodes], verbs: [patch] }
  - { apiGroups: [""], resources: [pods/eviction], verbs: [create] }
  {{- if not .Values.readOnly }}
  # A pod is looked up before its eviction is repeated, in case its name has passed to another.
  - { apiGroups: [""], resources: [pods], verbs: [get] }
  # A run stops acting for a service account that has been deleted.
  - { apiGroups: [""], resources: [serviceaccounts], verbs: [get] }
  {{- end }}
  {{- if .Values.jobs.namespace }}
  # The page offers the suspended ones.
  - { apiGroups: [batch], resources: [cronjobs], verbs: [list] }
  {{- end }}
  {{- if .Values.rbac.surge }}
  - { apiGroups: [apps], resources: [deployments], verbs: [patch] }
  {{- end }}
  {{- if .Values.rbac.budgetBypass }}
  - { apiGroups: [""], resources: [pods], verbs: [delete] }
  {{- end }}
  {{- if .Values.rbac.checkReplacements }}
  - { apiGroups: [""], resources: [pods], verbs: [create] }
  {{- end }}
  {{- if .Values.rbac.scale }}
  - { apiGroups: ["*"], resources: ["*/scale"], verbs: [get] }
  {{- end }}
  {{- range .Values.rbac.operators }}
  - {{ merge (get (include "sluice.operators" $ | fromYaml) .) (dict "verbs" (list "list" "watch")) | toJson }}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ include "sluice.clusterName" . }}
  labels: {{- include "sluice.labels" . | nindent 4 }}
{{ include "sluice.binding" (dict "root" . "kind" "ClusterRole") }}
{{- $status := dict "resources" (list "configmaps") "resourceNames" (list "cluster-autoscaler-status") "verbs" (list "list" "watch") }}
{{ include "sluice.role" (dict "root" . "namespace" "kube-system" "rule" $status) }}
{{- if not .Values.readOnly }}
{{- /* A roll takes a node for back only once its kubelet renews its Lease. */}}
{{- $leases := dict "apiGroups" (list "coordination.k8s.io") "resources" (list "leases") "verbs" (list "list") }}
{{ include "sluice.role" (dict "root" . "namespace" "kube-node-lease" "rule" $leases) }}
{{- /* Events about nodes live in the namespace "default". */}}
{{ include "sluice.role" (dict "root" . "namespace" "default" "rule" (dict "resources" (list "events") "verbs" (list "create"))) }}
{{- end }}
{{- end }}
