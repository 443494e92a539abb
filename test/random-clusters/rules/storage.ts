import { attachLimit, deployment, statefulSet, volume, ZONE } from "../../builders";
import type { Rule } from "../draft";

const zonalDisk: Rule = (draft, app, crosses) => {
  const on = [...draft.elsewhere(1), ...draft.here()];
  const disks = on.map((node, member) => {
    const [name, stranded] = [`data-${app}-${member}`, crosses && draft.drained.includes(node)];
    const zone = stranded ? "south" : draft.zoneOf(node);
    const byLabel = { patch: { metadata: { labels: { [ZONE]: zone } } } };
    return volume(name, draft.dice.pick([{ zone }, byLabel, ...(stranded ? [{ node }] : [])]));
  });
  draft.add(disks, statefulSet(app, on, draft.options({ claimTemplate: "data", parallel: draft.dice.chance(50) })));
};

const attachLimits: Rule = (draft, app, crosses) => {
  const on = [...draft.others, ...draft.here()];
  const full = draft.othersBarOne(crosses);
  draft.add(
    draft.others.map((node) => attachLimit(node, full.includes(node) ? 1 : 2)),
    on.map((_, member) => volume(`data-${app}-${member}`)),
    statefulSet(app, on, draft.options({ claimTemplate: "data" })),
  );
};

/** Two replicas share a claim, which no longer works for a replacement if only one pod may use it. */
const singlePodClaim: Rule = (draft, app, crosses) => {
  draft.add(
    volume(app, { accessMode: crosses ? "ReadWriteOncePod" : "ReadWriteMany" }),
    deployment(app, [...draft.elsewhere(1), ...draft.here()], draft.options({ claims: [app] })),
  );
};

const scratch: Rule = (draft, app, crosses) => {
  const inMemory = { emptyDir: "/data", spec: { volumes: [{ name: "scratch", emptyDir: { medium: "Memory" } }] } };
  const harmless = [{ emptyDir: "/tmp" }, { emptyDir: "/var/cache/app" }, { emptyDir: "/var/run" }, inMemory];
  draft.app(
    app,
    draft.usual(),
    draft.dice.pick(crosses ? [{ emptyDir: "/data" }, { emptyDir: "/var/lib/app" }] : harmless),
  );
};

export const STORAGE_RULES = { zonalDisk, attachLimits, singlePodClaim, scratch };
