image:
  # Build it from the Dockerfile, and push it where your nodes can pull it.
  repository: sluice
  # The chart's appVersion unless given.
  tag: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# What pages and notifications call this cluster. With your kubeconfigs' name for it, copied commands work as they are.
clusterName: in-cluster

# Logins in the browser, through an oauth2-proxy sidecar.
login:
  enabled: false
  # Where people open Sluice, without a path. The provider must allow URL/oauth2/callback as a redirect.
  url: ""
  issuerUrl: ""
  clientId: ""
  # A Secret with the keys client-secret, cookie-secret and proxy-secret.
  secret: ""
  # A ConfigMap with the key ca.crt, for a provider with a private certificate authority.
  caConfigMap: ""
  # Many providers send groups only if "groups" is here too, and a refresh token only with "offline_access".
  scope: openid email profile
  sessionLength: 8h
  # How often the proxy renews the ID token, and with it the groups. Keep it below the token's lifetime.
  refreshEvery: 1m
  # Copy these from the API server's --oidc-* flags. They mean the same, and have the same defaults.
  usernameClaim: sub
  usernamePrefix: ""
  groupsClaim: ""
  groupsPrefix: ""
  image:
    # Required: oauth2-proxy's image, in a registry that you trust.
    repository: ""
    # The sidecar's configuration is tested with this version, and its format can change between minor versions.
    tag: v7.15.1
    pullPolicy: IfNotPresent
  resources:
    requests: { cpu: 10m, memory: 32Mi }
    limits: { memory: 128Mi }

# Scripts and Prometheus may present the cluster's own bearer tokens.
kubernetesTokens: true

# Refuses every change. The service account may still cordon and evict, since a preview's dry run takes those rights.
readOnly: false

rbac:
  create: true
  # For --surge: patch any Deployment. With that right, the service account could run any code in any namespace.
  surge: false
  # For --disable-eviction and the delete and force-delete ways out: delete any pod, whatever its budget says.
  budgetBypass: false
  # Lets a preview dry-run the creation of each replacement: create any pod. RBAC cannot grant a dry run alone, so
  # with that right the service account could run as any other, and read any Secret.
  checkReplacements: false
  # Reads the scale subresource of any kind, to learn how many replicas a custom controller wants.
  scale: false
  # Operators whose own resources Sluice may read: cloudnativepg, elastic, jobset, kubevirt, leaderworkerset,
  # longhorn, openkruise, rook, strimzi, zalando.
  operators: []
  # The ClusterRoles NAME.NAMESPACE-viewer and -operator, for you to bind people and scripts to.
  userRoles: true

# For the Prometheus Operator. Let Prometheus in with networkPolicy.apiFrom.
monitoring:
  serviceMonitor: false
  # A Secret with a viewer's token in the key token. Without one, Prometheus presents its own.
  tokenSecret: ""
  # The alerts in alerts.yaml.
  rules: false
  # The labels by which your Prometheus chooses both.
  labels: {}

# Maintenance as Jobs, for --job-from.
jobs:
  # An existing namespace, where Sluice may then create Jobs. They are privileged, so keep it for them alone.
  namespace: ""
  # An image with nsenter, such as BusyBox. With one, the chart adds the templates "reboot" and "apt-upgrade" there.
  exampleImage: ""

# A CronJob that rolls the nodes which need it. `gates` below holds for it too.
policy:
  enabled: false
  # When the window opens, and for how long nodes may begin.
  schedule: "0 2 * * 1-4"
  timeZone: Etc/UTC
  stopAfter: 4h
  # The nodes that match all three. With none of them, every node at each firing.
  condition: RebootRequired
  pools: []
  selector: ""
  # A suspended CronJob in jobs.namespace.
  job: reboot
  # A node is back only once it has rebooted. Unset it for a Job that does not reboot.
  untilReboot: true
  soak: 5m
  # Needs rbac.surge.
  surge: false
  # Codes or ids of findings. Any other risk stops the roll, and notifies.
  accept: []
  # More options of sluice roll, such as --wait-for-jobs=30m.
  extraArgs: []

# No node of a roll begins while one of these PromQL queries returns a series, or cannot be asked.
gates: []
prometheusUrl: ""

# Removes runs that ended longer ago, such as 400d. Empty keeps all.
keepHistory: ""

notifications:
  # A Secret with the webhook's address in the key url.
  secret: ""
  format: json

# The label that says who to tell about a workload.
ownerLabel: ""
# Schedulers that filter like the default one.
schedulerNames: []
# Pools that an autoscaler which Sluice cannot see grows, as POOL or POOL=MAX.
autoscaled: []
logLevel: info
# Names that Sluice is called by, beyond its Service's and login.url's.
allowedHosts: []
extraEnv: []

# The journal. A volume that only one node can reach keeps Sluice from finishing the drain of that node.
persistence:
  size: 1Gi
  # The cluster's default unless given.
  storageClass: ""
  existingClaim: ""

# "::" in an IPv6 cluster.
listenAddress: 0.0.0.0
ports:
  # The login proxy.
  web: 4180
  # Sluice itself, for bearer tokens.
  api: 3000

# For login.url's host. It leads to the login proxy.
ingress:
  enabled: false
  className: ""
  annotations: {}
  tlsSecret: ""

networkPolicy:
  enabled: true
  # Who may reach each port, as a NetworkPolicy's `from`: an empty list means anyone.
  webFrom: []
  apiFrom:
    - podSelector: {}
  # Unrestricted while empty. Sluice needs DNS, the API server, the login provider and the notification webhook.
  egress: []

resources:
  requests: { cpu: 100m, memory: 384Mi }
  limits: { memory: 2Gi }

# Set the three ids to null where the platform assigns them.
podSecurityContext:
  runAsUser: 1000
  runAsGroup: 1000
  fsGroup: 1000
  # Else the kubelet would open the journal to the group on each mount.
  fsGroupChangePolicy: OnRootMismatch
  runAsNonRoot: true
  seccompProfile:
    type: RuntimeDefault

podAnnotations: {}
podLabels: {}
priorityClassName: ""
nodeSelector: {}
tolerations: []
affinity: {}
