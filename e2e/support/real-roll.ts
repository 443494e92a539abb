import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import { expect, onTestFinished } from "vitest";
import { shellLine } from "@/lib/api/command";
import type { NodePhase, RunView } from "@/lib/api/runs";
import { NODES } from "@/sandbox/paths";
import type { RealCluster } from "@/sandbox/real/cluster";
import type { RealNode } from "@/sandbox/real/node";
import { SHOP } from "@/sandbox/real/shop";
import { until } from "@/sandbox/until";
import { BIN, isolatedEnv, runSluice, temporaryFolder, type SluiceProcess } from "./sluice";

const README = readFileSync(join(import.meta.dirname, "../../README.md"), "utf8");
const [COMMAND = "", EXEC = ""] = /^sluice roll .*(--exec '.*')$/m.exec(README) ?? [];

const PATCH = `#!/bin/sh
echo once >>patches
while [ -e hold ]; do sleep 0.1; done
reboot
`;

/** The README's roll command on the shop, with a `./patch` on each node that reboots it. */
export class RealRoll {
  /** The process that runs the roll now. */
  process!: SluiceProcess;
  /** As the API server showed them, in order: `cordon a`, `uncordon a`, and remarks on any that came too soon. */
  readonly cordons: string[] = [];
  private readonly env;
  private id?: string;
  private output = "";

  private constructor(private readonly cluster: RealCluster) {
    const bin = temporaryFolder();
    writeFileSync(join(bin, "sluice"), `#!/bin/sh\nexec ${shellLine(process.execPath, BIN)} "$@"\n`, { mode: 0o755 });
    this.env = { ...isolatedEnv(), ...cluster.env, PATH: `${bin}:${cluster.env.PATH}`, TMPDIR: temporaryFolder() };
  }

  static async prepare(cluster: RealCluster): Promise<RealRoll> {
    const roll = new RealRoll(cluster);
    await cluster.load(SHOP);
    for (const node of cluster.nodes) writeFileSync(node.file("home/patch"), PATCH, { mode: 0o755 });
    const cordoned = new Set<string>();
    const watch = await cluster.api.watch(NODES, ({ metadata: { name }, spec }) => {
      if (Boolean(spec?.unschedulable) === cordoned.has(name)) return;
      if (!cordoned.delete(name)) cordoned.add(name);
      const off = cluster.nodes.filter(({ isOn }) => !isOn).map((node) => ` while ${node.name} is off`);
      const early = !cordoned.has(name) && cluster.node(name).boots === 0 ? " before its reboot" : "";
      roll.cordons.push(`${cordoned.has(name) ? "cordon" : "uncordon"} ${name}${early}${off.join("")}`);
    });
    onTestFinished(async ({ task }) => {
      watch.stop();
      if (task.result?.state === "fail") console.error(roll.output);
      await roll.kill();
    });
    return roll;
  }

  start(...more: string[]): void {
    this.launch(`${COMMAND} ${shellLine(...more)}`);
  }

  async resume(): Promise<void> {
    this.launch(`sluice resume ${(await this.view()).id} ${EXEC}`);
  }

  async kill(): Promise<void> {
    this.process?.kill("SIGKILL");
    // Not for its pipes, which its command may hold open.
    await until("the kill", () => !this.process || this.process.signalCode !== null || this.process.exitCode !== null);
  }

  /** Kills Sluice, sees from its record that the node was in this phase, and resumes the roll. */
  async crashIn(node: RealNode, phase: NodePhase): Promise<void> {
    await this.kill();
    expect([this.process.signalCode, await this.phaseOf(node)]).toEqual(["SIGKILL", phase]);
    await this.resume();
  }

  async view(): Promise<RunView> {
    const ask = async (...args: string[]) =>
      JSON.parse(String((await runSluice([...args, "-o", "json"], { env: this.env })).stdout));
    this.id ??= (await ask("list")).drains[0].id;
    return ask("show", this.id as string);
  }

  async reaches(node: RealNode, phase: NodePhase): Promise<void> {
    await until(`${node.name} to be ${phase}`, async () => (await this.phaseOf(node)) === phase || sleep(500), 180_000);
  }

  /** Sluice chooses the order. */
  async firstNode(): Promise<RealNode> {
    return this.cluster.node((await until("a cordon", () => this.cordons[0])).split(" ")[1]);
  }

  /** Its patch, once begun, does not end until the returned function is called. */
  holdPatch(node: RealNode): () => void {
    writeFileSync(node.file("home/hold"), "");
    return () => rmSync(node.file("home/hold"));
  }

  patchesOf(node: RealNode): number {
    const file = node.file("home/patches");
    return existsSync(file) ? readFileSync(file, "utf8").split("once").length - 1 : 0;
  }

  /** Each node was patched and rebooted once, and was back before it was uncordoned and before the next began. */
  async expectSuccess(): Promise<void> {
    expect((await this.process).exitCode).toBe(0);
    const { state, nodes } = await this.view();
    expect(state).toBe("succeeded");
    expect(this.cordons).toEqual(nodes.flatMap(({ name }) => [`cordon ${name}`, `uncordon ${name}`]));
    const patchedOnce = { patches: 1, boots: 1, isOn: true };
    expect(
      this.cluster.nodes.map((node) => ({ patches: this.patchesOf(node), boots: node.boots, isOn: node.isOn })),
    ).toEqual([patchedOnce, patchedOnce, patchedOnce]);
  }

  private async phaseOf(node: RealNode): Promise<NodePhase | undefined> {
    return (await this.view()).nodes.find(({ name }) => name === node.name)?.phase;
  }

  private launch(line: string): void {
    const options = { env: this.env, extendEnv: false, reject: false, stdin: "ignore" } as const;
    this.process = execa("sh", ["-c", `exec ${line}`], options);
    this.output += `\n$ ${line}\n`;
    for (const stream of [this.process.stdout, this.process.stderr]) stream.on("data", (text) => (this.output += text));
  }
}
