/** These need no credentials. */
export const PROBES = ["/api/healthz", "/api/readyz"];

/** A kubelet and Prometheus call a pod by its IP address. */
export const CALLED_BY_ADDRESS = [...PROBES, "/api/metrics"];
