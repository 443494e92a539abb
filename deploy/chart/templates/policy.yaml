{{- $policy := .Values.policy }}
{{- if $policy.enabled }}
{{- $name := printf "%s-policy" (include "sluice.name" .) }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
  namespace: {{ quote .Release.Namespace }}
  labels: {{- include "sluice.labels" . | nindent 4 }}
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: {{ $name }}
  namespace: {{ quote .Release.Namespace }}
  labels: {{- include "sluice.labels" . | nindent 4 }}
spec:
  schedule: {{ quote $policy.schedule }}
  timeZone: {{ quote $policy.timeZone }}
  concurrencyPolicy: Forbid
  # A firing that was missed must not open the window at noon.
  startingDeadlineSeconds: 600
  jobTemplate:
    spec:
      # The pod dies when its own node's turn comes. The next one follows the same roll, by SLUICE_START_KEY.
      backoffLimit: 10
      podFailurePolicy:
        rules:
          - { action: Ignore, onPodConditions: [{ type: DisruptionTarget, status: "True" }] }
          - { action: FailJob, onExitCodes: { operator: In, values: [1, 2] } }
      template:
        metadata:
          # Not the server's labels, which its Service selects.
          labels:
            app.kubernetes.io/name: sluice-policy
            app.kubernetes.io/instance: {{ quote .Release.Name }}
            sluice/role: policy
        spec:
          serviceAccountName: {{ $name }}
          restartPolicy: Never
          enableServiceLinks: false
          securityContext: {{- toYaml .Values.podSecurityContext | nindent 12 }}
          {{- range $field := list "imagePullSecrets" "priorityClassName" "nodeSelector" "tolerations" "affinity" }}
          {{- with get $.Values $field }}
          {{ $field }}: {{- toYaml . | nindent 12 }}
          {{- end }}
          {{- end }}
          containers:
            - name: roll
              image: "{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
              imagePullPolicy: {{ .Values.image.pullPolicy }}
              args:
                - roll
                - --server=http://{{ include "sluice.name" . }}.{{ .Release.Namespace }}.svc:{{ .Values.ports.api }}
                {{- with $policy.condition }}
                - {{ print "--condition=" . | quote }}
                {{- end }}
                {{- with $policy.selector }}
                - {{ print "--selector=" . | quote }}
                {{- end }}
                {{- range $policy.pools }}
                - {{ print "--pool=" . | quote }}
                {{- end }}
                {{- if not (or $policy.condition $policy.selector $policy.pools) }}
                - --all
                {{- end }}
                - --ignore-not-found
                - {{ printf "--job-from=%s/%s" .Values.jobs.namespace $policy.job | quote }}
                {{- if $policy.untilReboot }}
                - --until-reboot
                {{- end }}
                {{- if $policy.surge }}
                - --surge
                {{- end }}
                - --stop-after={{ $policy.stopAfter }}
                - --soak={{ $policy.soak }}
                {{- range $policy.accept }}
                - {{ print "--accept=" . | quote }}
                {{- end }}
                - --reason=Standing policy
                {{- range $policy.extraArgs }}
                - {{ quote . }}
                {{- end }}
              env:
                - { name: SLUICE_TOKEN_FILE, value: /var/run/secrets/kubernetes.io/serviceaccount/token }
                - name: SLUICE_START_KEY
                  valueFrom: { fieldRef: { fieldPath: "metadata.labels['batch.kubernetes.io/controller-uid']" } }
              resources:
                requests: { cpu: 10m, memory: 128Mi }
              securityContext: {{- include "sluice.containerSecurity" . | nindent 16 }}
{{- if .Values.rbac.create }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "sluice.clusterName" . }}-policy
  labels: {{- include "sluice.labels" . | nindent 4 }}
rules:
  - { apiGroups: [""], resources: [nodes, pods], verbs: [list] }
  - { apiGroups: [""], resources: [nodes], verbs: [patch] }
  - { apiGroups: [""], resources: [pods/eviction], verbs: [create] }
  {{- if $policy.surge }}
  - { apiGroups: [apps], resources: [deployments], verbs: [patch] }
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ include "sluice.clusterName" . }}-policy
  labels: {{- include "sluice.labels" . | nindent 4 }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ include "sluice.clusterName" . }}-policy }
subjects:
  - { kind: ServiceAccount, name: {{ $name }}, namespace: {{ quote .Release.Namespace }} }
{{- end }}
{{- end }}
