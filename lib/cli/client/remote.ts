import { setTimeout as sleep } from "node:timers/promises";
import { randomUUID } from "node:crypto";
import { isSluiceError, SluiceError } from "@/lib/api/errors";
import type { Session } from "@/lib/api/nodes";
import type { Preview } from "@/lib/api/preview";
import type { CalledOff, RunSummary, Started } from "@/lib/api/runs";
import type { Client, Operations } from "./client";
import { ServerApi, type ServerAddress } from "./server-api";

/** How often --yes accepts a fresh preview's findings, on a cluster that keeps changing. */
const MOST_PREVIEWS = 5;
/** The server says nothing while it plans a large roll. */
const PREVIEW_MS = 30 * 60_000;

const LOOK_UPS = 4;

const run = (id: string, ...rest: string[]): string => ["drains", id, ...rest].map(encodeURIComponent).join("/");

/** Requests and replies pass as they are, so a new option or field needs nothing here. */
export async function remoteClient(address: ServerAddress): Promise<Client> {
  const api = new ServerApi(address);
  const { context, rehearsal } = await api.json<Session>("session");
  const selectNodes: Operations["selectNodes"] = async (query) =>
    (await api.json<{ nodes: string[] }>("nodes/select", { query })).nodes;
  const act = (path: string, body: object = {}, repeatable = false): Promise<void> =>
    api.json(path, { body, repeatable }).then(() => {});
  return {
    cluster: { context, rehearsal },
    remote: true,
    nodeNames: () => selectNodes({}),
    selectNodes,
    previewDrain: (body, { onProgress: _, onTrial: __, signal, ...query } = {}) =>
      api.json("previews", { body, query, signal, silenceMs: PREVIEW_MS }),
    checkCluster: ({ onProgress: _, signal, ...body }) => api.json("checks", { body, signal, silenceMs: PREVIEW_MS }),
    readSnapshot: () => api.bytes("snapshot"),
    readBackup: () => api.bytes("backup"),
    cordonNode: (name, reason) => api.json(`nodes/${encodeURIComponent(name)}/cordon`, { body: { reason } }),
    uncordonNode: (name, body = {}) =>
      api.json(`nodes/${encodeURIComponent(name)}/uncordon`, { body, silenceMs: PREVIEW_MS }),
    startRun: (request, { acceptsAll } = {}) => startRun(api, request, acceptsAll ? MOST_PREVIEWS : 1),
    listRuns: async (query) => (await api.json<{ drains: RunSummary[] }>("drains", { query })).drains,
    getRun: (id) => api.json(run(id)),
    exportRun: (id, format) => api.text(run(id, "export"), { query: { format } }),
    runEvents: async (id, after, signal) => api.stream(run(id, "events"), signal, after),
    watchRun: async (id, signal) => api.stream(run(id, "live"), signal),
    pauseRun: (id) => act(run(id, "pause")),
    resumeRun: (id, accept) => act(run(id, "resume"), { accept }),
    cancelRun: (id, request) => act(run(id, "cancel"), request),
    actOnNode: (id, node, action, request) =>
      act(run(id, "nodes", node, action), request, action === "done" || action === "fail"),
    beginExec: (id, node, beginning) => act(run(id, "nodes", node, "begin"), beginning, true),
    recordExec: (id, node, result) => act(run(id, "nodes", node, "exec"), result, true),
    attendRun: (id, attendance) => act(run(id, "attendant"), attendance, !attendance.leaving),
    takeWayOut: (id, uid, wayOut) => act(run(id, "pods", uid, wayOut)),
  };
}

/** The API accepts findings only by name, so --yes names those of each refusal. */
async function startRun(
  api: ServerApi,
  request: Parameters<Operations["startRun"]>[0],
  previews: number,
): ReturnType<Operations["startRun"]> {
  // With its own key, a client that is started again follows the run that it began.
  const key = process.env.SLUICE_START_KEY || randomUUID();
  try {
    return await api.json("drains", { body: { ...request, key }, silenceMs: PREVIEW_MS });
  } catch (error) {
    if (isSluiceError(error) && error.code === "unreachable") return startedAllTheSame(api, key, error);
    if (previews === 1 || !isSluiceError(error) || error.code !== "unaccepted") throw error;
    const alarms = (error.details.preview as Preview).findings.filter(({ severity }) => severity !== "info");
    if (!alarms.every(({ acceptable }) => acceptable)) throw error;
    const accept = [...new Set([...request.accept, ...alarms.map(({ id }) => id)])];
    return startRun(api, { ...request, accept }, previews - 1);
  }
}

/** The reply to a start can be lost after its run was created. */
async function startedAllTheSame(api: ServerApi, key: string, lost: SluiceError): Promise<Started> {
  for (let attempt = 0; attempt < LOOK_UPS; attempt++) {
    await sleep(attempt * 1000);
    const found = await api.json<CalledOff>("drains/call-off", { body: { key } }).catch(() => undefined);
    if (found?.id) return { id: found.id };
    if (found) throw new SluiceError("unreachable", `${lost.message} No run was started.`);
  }
  throw new SluiceError(
    "unreachable",
    `${lost.message} The run may have started all the same: "sluice list" shows it once the server answers.`,
  );
}
