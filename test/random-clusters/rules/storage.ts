import { attachLimit, deployment, statefulSet, volume, ZONE } from "../../builders";
import type { Rule } from "../cluster-builder";

const zonalDisk: Rule = (builder, app, crosses) => {
  const on = [...builder.elsewhere(1), ...builder.here()];
  const disks = on.map((node, member) => {
    const [name, stranded] = [`data-${app}-${member}`, crosses && builder.drained.includes(node)];
    const zone = stranded ? "south" : builder.zoneOf(node);
    const byLabel = { patch: { metadata: { labels: { [ZONE]: zone } } } };
    return volume(name, builder.dice.pick([{ zone }, byLabel, ...(stranded ? [{ node }] : [])]));
  });
  builder.add(
    disks,
    statefulSet(app, on, builder.options({ claimTemplate: "data", parallel: builder.dice.chance(50) })),
  );
};

const attachLimits: Rule = (builder, app, crosses) => {
  const on = [...builder.others, ...builder.here()];
  const full = builder.othersBarOne(crosses);
  builder.add(
    builder.others.map((node) => attachLimit(node, full.includes(node) ? 1 : 2)),
    on.map((_, member) => volume(`data-${app}-${member}`)),
    statefulSet(app, on, builder.options({ claimTemplate: "data" })),
  );
};

/** Two replicas share a claim, which no longer works for a replacement if only one pod may use it. */
const singlePodClaim: Rule = (builder, app, crosses) => {
  builder.add(
    volume(app, { accessMode: crosses ? "ReadWriteOncePod" : "ReadWriteMany" }),
    deployment(app, [...builder.elsewhere(1), ...builder.here()], builder.options({ claims: [app] })),
  );
};

const scratch: Rule = (builder, app, crosses) => {
  const inMemory = { spec: { volumes: [{ name: "scratch", emptyDir: { medium: "Memory" } }] } };
  const harmless = [
    { emptyDir: "/tmp" },
    { emptyDir: "/var/cache/app" },
    { emptyDir: "/var/run" },
    { emptyDir: "/buffers", ...inMemory },
  ];
  builder.app(
    app,
    builder.usual(),
    builder.dice.pick(crosses ? [{ emptyDir: "/data" }, { emptyDir: "/var/lib/app" }] : harmless),
  );
};

export const STORAGE_RULES = { zonalDisk, attachLimits, singlePodClaim, scratch };
