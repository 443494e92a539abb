import { spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { createServer, type AddressInfo } from "node:net";
import path from "node:path";
import { execa } from "execa";
import { SluiceError } from "@/lib/api/errors";
import { SERVICE_RANGE } from "../control-plane";

/** The bridge, where nodes find the API server. */
export const GATEWAY = "10.200.0.1";

export const addressOf = (index: number): string => `10.200.0.${10 + index}`;
export const podRangeOf = (index: number): string => `10.244.${index}.0/24`;

/** A network namespace with no way out. Every cluster has its own, so all can use the same addresses. */
export class Network {
  private constructor(
    private readonly gateway: ChildProcess,
    private readonly env: Record<string, string>,
  ) {}

  static async start(env: Record<string, string>, nodeCount: number): Promise<Network> {
    const gateway = spawn("unshare", ["--net", process.execPath, path.join(import.meta.dirname, "gateway.js")], {
      detached: true,
      stdio: ["ignore", "ignore", "inherit", "ipc"],
    });
    await once(gateway, "message");
    const network = new Network(gateway, env);
    const routes = Array.from({ length: nodeCount }, (_, n) => `ip route add ${podRangeOf(n)} via ${addressOf(n)}`);
    try {
      await network.run(
        "ip link set lo up",
        // A bridge without an address of its own changes it as nodes come and go.
        "ip link add bridge address 02:00:00:00:00:01 up type bridge",
        `ip address add ${GATEWAY}/24 dev bridge`,
        `ip route add ${SERVICE_RANGE} dev bridge`,
        ...routes,
        "echo 1 >/proc/sys/net/ipv4/ip_forward",
        "iptables --table nat --list >/dev/null",
      );
    } catch (error) {
      await network.stop();
      throw new SluiceError("forbidden", `Real nodes need bridges and NAT from the kernel: ${String(error)}`);
    }
    return network;
  }

  get pid(): number {
    return this.gateway.pid as number;
  }

  /** Put before a command, it runs the command in here. */
  get enter(): [string, ...string[]] {
    return ["/usr/bin/nsenter", `--target=${this.pid}`, "--net"];
  }

  /** A free port on the host's loopback that leads to the same port in here. */
  async openPort(): Promise<number> {
    const server = createServer().listen(0, "127.0.0.1");
    await once(server, "listening");
    const { port } = server.address() as AddressInfo;
    this.gateway.send("listen", server);
    await once(this.gateway, "message");
    server.close();
    return port;
  }

  async run(...lines: readonly string[]): Promise<void> {
    const [file, ...flags] = this.enter;
    await execa(file, [...flags, "sh", "-ec", lines.join("\n")], { env: this.env });
  }

  async stop(): Promise<void> {
    if (this.gateway.kill()) await once(this.gateway, "exit");
  }
}
