{{/* The "alpha" format is the only one in which oauth2-proxy sends headers of one's choosing. */}}
{{- define "sluice.loginConfig" -}}
{{- $login := .Values.login -}}
server:
  bindAddress: {{ printf (ternary "[%s]:%v" "%s:%v" (contains ":" .Values.listenAddress)) .Values.listenAddress .Values.ports.web | quote }}
upstreamConfig:
  upstreams:
    - id: sluice
      path: /
      uri: http://127.0.0.1:{{ .Values.ports.api }}
      passHostHeader: true
      proxyWebSockets: false
      # Event streams are passed on at once whatever this says.
      flushInterval: 100ms
      # A preview waits for the API server's dry run of every eviction.
      timeout: 5m
# The proxy drops these headers when a client sends them.
injectRequestHeaders:
  - name: X-Sluice-Proxy-Secret
    preserveRequestValue: false
    values:
      - secretSource: { fromEnv: SLUICE_PROXY_SECRET }
  - name: X-Sluice-Id-Token
    preserveRequestValue: false
    values:
      - claimSource: { claim: id_token }
providers:
  - id: oidc
    provider: oidc
    clientID: {{ $login.clientId | quote }}
    clientSecretFile: /secret/client-secret
    scope: {{ $login.scope | quote }}
    code_challenge_method: S256
    # The API server sees only the ID token.
    skipClaimsFromProfileURL: true
    {{- if $login.caConfigMap }}
    caFiles: [/authority/ca.crt]
    {{- end }}
    oidcConfig:
      issuerURL: {{ $login.issuerUrl | quote }}
      audienceClaims: [aud]
      emailClaim: {{ $login.usernameClaim | quote }}
      userIDClaim: {{ $login.usernameClaim | quote }}
      insecureSkipNonce: false
{{- end }}

{{- define "sluice.loginContainer" -}}
{{- $login := .Values.login -}}
- name: login
  image: "{{ $login.image.repository }}:{{ $login.image.tag }}"
  imagePullPolicy: {{ $login.image.pullPolicy }}
  args:
    - --alpha-config=/config/oauth2-proxy.yaml
    - --redirect-url={{ trimSuffix "/" $login.url }}/oauth2/callback
    - --cookie-secure={{ hasPrefix "https:" $login.url }}
    - --cookie-samesite=lax
    - --cookie-expire={{ $login.sessionLength }}
    - --cookie-refresh={{ $login.refreshEvery }}
    # So that several tabs can sign in at once.
    - --cookie-csrf-per-request
    - --cookie-csrf-per-request-limit=8
    # Anyone may sign in. The cluster's RBAC says what they may then see.
    - --email-domain=*
    - --skip-provider-button
    - --api-route=^/api/
    {{- if .Values.kubernetesTokens }}
    # Sluice itself refuses a call that has neither a session nor a token.
    - --skip-auth-route=^/api/
    {{- end }}
    # Else signing out would lead straight back to the provider, which signs the person in again.
    - --skip-auth-route=GET=^/signed-out$
    # A callback's address holds an authorization code.
    - --request-logging=false
  env:
    {{- include "sluice.secretEnv" (list "OAUTH2_PROXY_COOKIE_SECRET" $login.secret "cookie-secret") | nindent 4 }}
    {{- include "sluice.secretEnv" (list "SLUICE_PROXY_SECRET" $login.secret "proxy-secret") | nindent 4 }}
  ports:
    - { name: web, containerPort: {{ .Values.ports.web }} }
  readinessProbe:
    httpGet: { path: /ready, port: web }
  livenessProbe:
    httpGet: { path: /ping, port: web }
    timeoutSeconds: 5
  resources: {{- toYaml $login.resources | nindent 4 }}
  securityContext: {{- include "sluice.containerSecurity" . | nindent 4 }}
  volumeMounts:
    - { name: login-config, mountPath: /config, readOnly: true }
    - { name: login-secret, mountPath: /secret, readOnly: true }
    {{- if $login.caConfigMap }}
    - { name: login-authority, mountPath: /authority, readOnly: true }
    {{- end }}
{{- end }}

{{- define "sluice.loginVolumes" -}}
- name: login-config
  configMap: { name: {{ include "sluice.name" . }} }
- name: login-secret
  secret:
    secretName: {{ .Values.login.secret | quote }}
    items: [{ key: client-secret, path: client-secret }]
{{- with .Values.login.caConfigMap }}
- name: login-authority
  configMap: { name: {{ quote . }} }
{{- end }}
{{- end }}
