{{- include "sluice.validate" . }}
{{- $login := .Values.login }}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "sluice.metadata" . | nindent 2 }}
spec:
  # The journal has one writer, on a volume that one node mounts.
  replicas: 1
  strategy: { type: Recreate }
  selector:
    matchLabels: {{- include "sluice.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- merge (include "sluice.labels" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      annotations:
        kubectl.kubernetes.io/default-container: sluice
        {{- if $login.enabled }}
        checksum/login: {{ include "sluice.loginConfig" . | sha256sum | quote }}
        {{- end }}
        {{- with .Values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      serviceAccountName: {{ include "sluice.name" . }}
      enableServiceLinks: false
      securityContext: {{- toYaml .Values.podSecurityContext | nindent 8 }}
      {{- range $field := list "imagePullSecrets" "priorityClassName" "nodeSelector" "tolerations" "affinity" }}
      {{- with get $.Values $field }}
      {{ $field }}: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- end }}
      containers:
        - name: sluice
          image: "{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - serve
            - {{ print "--host=" .Values.listenAddress | quote }}
            - --port={{ .Values.ports.api }}
            - {{ print "--allowed-host=" (include "sluice.allowedHosts" .) | quote }}
            # The volume's root is open to the group. Sluice makes this folder for itself alone.
            - --data-dir=/data/sluice
            - --log-level={{ .Values.logLevel }}
            - --print-url=false
            {{- with .Values.keepHistory }}
            - --keep-history={{ . }}
            {{- end }}
            {{- with .Values.prometheusUrl }}
            - {{ print "--prometheus-url=" . | quote }}
            {{- end }}
            {{- range .Values.gates }}
            - {{ print "--gate=" . | quote }}
            {{- end }}
            - --read-only={{ .Values.readOnly }}
            - --kubernetes-tokens={{ .Values.kubernetesTokens }}
            - --notify-format={{ .Values.notifications.format }}
            {{- with .Values.ownerLabel }}
            - {{ print "--owner-label=" . | quote }}
            {{- end }}
            {{- range .Values.schedulerNames }}
            - {{ print "--scheduler-name=" . | quote }}
            {{- end }}
            {{- if $login.enabled }}
            - {{ print "--oidc-username-claim=" $login.usernameClaim | quote }}
            - {{ print "--oidc-username-prefix=" $login.usernamePrefix | quote }}
            - {{ print "--oidc-groups-claim=" $login.groupsClaim | quote }}
            - {{ print "--oidc-groups-prefix=" $login.groupsPrefix | quote }}
            {{- end }}
          env:
            - { name: SLUICE_CLUSTER_NAME, value: {{ quote .Values.clusterName }} }
            {{- with .Values.autoscaled }}
            - { name: SLUICE_AUTOSCALED, value: {{ join "," . | quote }} }
            {{- end }}
            # So that a drain of this pod's node evicts it last.
            - name: POD_NAMESPACE
              valueFrom: { fieldRef: { fieldPath: metadata.namespace } }
            - name: POD_NAME
              valueFrom: { fieldRef: { fieldPath: metadata.name } }
            {{- if $login.enabled }}
            {{- include "sluice.secretEnv" (list "SLUICE_PROXY_SECRET" $login.secret "proxy-secret") | nindent 12 }}
            {{- end }}
            {{- with .Values.notifications.secret }}
            {{- include "sluice.secretEnv" (list "SLUICE_NOTIFY_URL" . "url") | nindent 12 }}
            {{- end }}
            {{- with .Values.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - { name: api, containerPort: {{ .Values.ports.api }} }
          readinessProbe:
            httpGet: { path: /api/readyz, port: api }
            periodSeconds: 5
            timeoutSeconds: 5
          # Patient, since a restart interrupts a drain.
          livenessProbe:
            httpGet: { path: /api/healthz, port: api }
            timeoutSeconds: 10
            failureThreshold: 6
          resources: {{- toYaml .Values.resources | nindent 12 }}
          securityContext: {{- include "sluice.containerSecurity" . | nindent 12 }}
          volumeMounts:
            - { name: journal, mountPath: /data }
        {{- if $login.enabled }}
        {{- include "sluice.loginContainer" . | nindent 8 }}
        {{- end }}
      volumes:
        - name: journal
          persistentVolumeClaim:
            claimName: {{ .Values.persistence.existingClaim | default (include "sluice.name" .) | quote }}
        {{- if $login.enabled }}
        {{- include "sluice.loginVolumes" . | nindent 8 }}
        {{- end }}
