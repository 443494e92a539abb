/** The ways in which a move loses or strands data. */
import { merged, type Json } from "@/lib/sample/manifest";
import { script } from "@/lib/sample/script";
import { deployment, statefulSet, volume, type PodOptions } from "../../builders";
import type { Rule } from "../cluster-builder";

/** The new claim of a member that has lost its own finds a free volume, so that the member returns, and is empty. */
const deletedClaim: Rule = (builder, app, crosses) => {
  const { dice } = builder;
  const deleted = crosses ? 1 : dice.pick([0, undefined]);
  const patch = { spec: { persistentVolumeReclaimPolicy: dice.pick(["Delete", "Retain"]) } };
  const disks = [0, 1].map((member) =>
    volume(`data-${app}-${member}`, { patch }).map((part) =>
      part.kind === "PersistentVolumeClaim" && member === deleted
        ? merged(part, { metadata: { annotations: script({ deleted: true }) } })
        : part,
    ),
  );
  const retention = { persistentVolumeClaimRetentionPolicy: { whenDeleted: "Delete", whenScaled: "Delete" } };
  builder.add(
    disks,
    volume(`${app}-free`, { patch: { spec: { claimRef: null } } }).slice(0, 1),
    statefulSet(app, [...builder.elsewhere(1), ...builder.here()], {
      ...builder.options({ claimTemplate: "data" }),
      patch: dice.chance(50) ? { spec: retention } : {},
    }),
  );
};

/** The users of a disk are on one node. Only a ReadWriteMany one lets a replacement start on another. */
const sharedDisk: Rule = (builder, app, crosses) => {
  const [node = ""] = builder.here();
  const options = builder.options({ claims: [app] });
  const users = builder.dice.pick([
    [deployment(app, [node, node], options)],
    [deployment(app, [node], options), deployment(`${app}-reader`, [node], options)],
  ]);
  builder.add(
    volume(app, { accessMode: crosses ? "ReadWriteOnce" : "ReadWriteMany" }),
    crosses ? users : deployment(app, builder.usual(), options),
  );
};

const mounting = (source: Json, mount: Json, matters: boolean): PodOptions => ({
  spec: { volumes: [{ name: "host", ...source }] },
  container: { volumeMounts: [{ name: "host", mountPath: "/data", ...mount }] },
  annotations: script({ data: matters ? "host" : "none" }),
});

const hostPath: Rule = (builder, app, crosses) => {
  const inline = (path: string, type?: string): Json => ({ hostPath: { path, type } });
  const claimed = { persistentVolumeClaim: { claimName: app } };
  const data: [Json, Json][] = [
    [inline("/srv/data"), {}],
    [inline("/var/lib/app", "DirectoryOrCreate"), {}],
    [inline("/mnt/disks/ssd0", "Directory"), {}],
    [claimed, {}],
  ];
  const noData: [Json, Json][] = [
    [inline("/srv/data"), { readOnly: true }],
    [inline("/var/run/docker.sock", "Socket"), { mountPath: "/var/run/docker.sock" }],
    [inline("/dev/fuse", "CharDevice"), { mountPath: "/dev/fuse" }],
    [inline("/etc/localtime"), { mountPath: "/etc/localtime" }],
    [claimed, { readOnly: true }],
  ];
  const [source, mount] = builder.dice.pick(crosses ? data : noData);
  if (source === claimed) builder.add(volume(app, { patch: { spec: { csi: null, ...inline("/srv/volumes/app") } } }));
  builder.app(app, builder.usual(), mounting(source, mount, crosses));
};

export const DATA_RULES = { deletedClaim, sharedDisk, hostPath };
