/** The only annotations that are kept. Any other may hold a secret, so it is dropped on arrival. */
export const ANNOTATIONS = {
  cordon: "sluice/cordon",
  minReady: "sluice/min-ready",
  mirror: "kubernetes.io/config.mirror",
  restartedAt: "kubectl.kubernetes.io/restartedAt",
  revision: "deployment.kubernetes.io/revision",
  bindCompleted: "pv.kubernetes.io/bind-completed",
  selectedNode: "volume.kubernetes.io/selected-node",
  defaultStorageClass: "storageclass.kubernetes.io/is-default-class",
  jobIndexFailures: "batch.kubernetes.io/job-index-failure-count",
  safeToEvict: "cluster-autoscaler.kubernetes.io/safe-to-evict",
  safeToEvictVolumes: "cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes",
  scaleDownDisabled: "cluster-autoscaler.kubernetes.io/scale-down-disabled",
  doNotDisrupt: "karpenter.sh/do-not-disrupt",
  doNotEvict: "karpenter.sh/do-not-evict",
  helmRelease: "meta.helm.sh/release-name",
  argoTracking: "argocd.argoproj.io/tracking-id",
} as const;
