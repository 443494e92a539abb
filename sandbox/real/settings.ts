/** What lets containerd, a kubelet and kube-proxy run in namespaces, and change nothing outside them. */
import type { Json } from "@/lib/sample/manifest";
import { IMAGE } from "./image";

/** On a node. */
export const STATIC_PODS = "/var/lib/static-pods";

export const containerdSettings = (programs: string | undefined): string => `version = 2
disabled_plugins = ["io.containerd.internal.v1.opt"]
[plugins."io.containerd.grpc.v1.cri"]
  sandbox_image = "${IMAGE}"
  disable_cgroup = true
  disable_apparmor = true
  restrict_oom_score_adj = true
  containerd.snapshotter = "native"
  cni.bin_dir = "${programs}/usr/lib/cni"
  cni.conf_dir = "/var/lib/cni-settings"
`;

export const cniSettings = (subnet: string): Json => ({
  cniVersion: "0.4.0",
  name: "pods",
  plugins: [{ type: "ptp", ipam: { type: "host-local", subnet, routes: [{ dst: "0.0.0.0/0" }] } }],
});

export const kubeletSettings = (leaseMs: number): Json => ({
  apiVersion: "kubelet.config.k8s.io/v1beta1",
  kind: "KubeletConfiguration",
  featureGates: { KubeletInUserNamespace: true },
  cgroupsPerQOS: false,
  enforceNodeAllocatable: [],
  oomScoreAdj: 0,
  failSwapOn: false,
  makeIPTablesUtilChains: false,
  // The disk and the memory are the host's.
  localStorageCapacityIsolation: false,
  imageGCHighThresholdPercent: 100,
  evictionHard: { "memory.available": "0%" },
  volumePluginDir: "/var/lib/volume-plugins",
  resolvConf: "",
  staticPodPath: STATIC_PODS,
  // For `kubectl logs` and `exec`. Only the cluster's own network reaches the port.
  authentication: { anonymous: { enabled: true }, webhook: { enabled: false } },
  authorization: { mode: "AlwaysAllow" },
  // It renews after a quarter of the duration.
  nodeLeaseDurationSeconds: Math.ceil(leaseMs / 250),
});

export const KUBE_PROXY_FLAGS = [
  "--hostname-override=a",
  "--conntrack-max-per-core=0",
  "--conntrack-tcp-timeout-established=0",
  "--conntrack-tcp-timeout-close-wait=0",
  "--oom-score-adj=0",
];
