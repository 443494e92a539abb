import type { PodOptions } from "@/lib/sample/build-workloads";
import type { Json, Manifest } from "@/lib/sample/manifest";
import { job, object } from "@/test/builders";

/** A suspended CronJob whose Jobs would have this pod. `spec` and `jobSpec` are merged in. */
export function jobTemplate(name: string, pod: PodOptions = {}, spec: Json = {}, jobSpec: Json = {}): Manifest {
  const { template } = job(name, [], pod).spec as { template: Json };
  const jobTemplate = { spec: { template, ...jobSpec } };
  const body = { spec: { suspend: true, schedule: "0 0 31 2 *", jobTemplate, ...spec } };
  return object(["batch/v1", "CronJob"], name, body, { namespace: pod.namespace ?? "default" });
}
