import type { Manifest, Part } from "@/lib/sample/manifest";
import * as build from "../builders";
import { Dice } from "./dice";
import type { RandomCluster } from "./random-cluster";

export const POOL = "blue";

export interface PoolCluster extends RandomCluster {
  /** Deployments, which a what-if may change. */
  deployments: Manifest[];
}

/**
 * A nearly full pool of like nodes, of which one or two are drained. A third of the clusters have a second pool, of
 * another size. Unlike `randomCluster`'s nodes, which are cut to fit their pods, these have a like that can be added.
 */
export function poolCluster(seed: number): PoolCluster {
  const dice = new Dice(seed);
  const zones = ["east", "west"].slice(0, dice.between(1, 2));
  const poolOf = (pool: string, count: number, cpu: number) =>
    Array.from({ length: count }, (_, index) => ({
      name: `${pool}-${index + 1}`,
      pool,
      cpu,
      zone: zones[index % zones.length],
    }));
  const blue = poolOf(POOL, dice.between(2, 3), 4000);
  const machines = [...blue, ...(dice.chance(33) ? poolOf("green", 1, dice.pick([2000, 6000])) : [])];
  const drain = blue.slice(0, dice.between(1, Math.min(2, machines.length - 1))).map(({ name }) => name);
  const daemonCpu = dice.pick([100, 300, 600]);
  const free = new Map(machines.map(({ name, cpu }) => [name, cpu - daemonCpu]));

  const parts: Part[] = [build.daemonSet("agent", { cpu: `${daemonCpu}m` })];
  const deployments: Manifest[] = [];
  const rules: string[] = [];
  for (const app of ["api", "web", "db", "cache", "mail"].slice(0, dice.between(3, 5))) {
    const kind = dice.pick(["plain", "plain", "plain", "budget", "budget", "apart", "pinned", "zonal"]);
    const cpu = dice.pick([500, 900, 1200, 1700, 1900]);
    const on: typeof machines = [];
    for (let wanted = dice.pick([1, 2, 2, 3, 3, 4]); wanted > 0; wanted--) {
      const fitting = (kind === "pinned" ? blue : machines).filter(
        (machine) => (free.get(machine.name) ?? 0) >= cpu && !(kind === "apart" && on.includes(machine)),
      );
      if (fitting.length === 0) break;
      const machine = dice.pick(fitting);
      free.set(machine.name, (free.get(machine.name) ?? 0) - cpu);
      on.push(machine);
    }
    if (on.length === 0) continue;
    const names = on.map(({ name }) => name);
    const spec = kind === "apart" ? build.apart(app) : kind === "pinned" ? { nodeSelector: { pool: POOL } } : {};
    const options = { cpu: `${cpu}m`, spec };
    if (kind === "zonal") {
      const disks = on.map(({ zone }, member) => build.volume(`data-${app}-${member}`, { zone }));
      parts.push(disks, build.statefulSet(app, names, { ...options, claimTemplate: "data" }));
    } else deployments.push(build.deployment(app, names, options));
    if (kind === "budget") parts.push(build.budget(app, { maxUnavailable: 1 }));
    rules.push(`${app}: ${kind}, ${cpu}m on ${names.join("+")}`);
  }
  const nodes = machines.map(({ name, pool, cpu, zone }) =>
    build.node(name, { cpu: `${cpu}m`, zone, labels: { pool } }),
  );
  return { seed, manifests: build.manifests(nodes, parts, deployments), drain, rules, deployments };
}
