import { createReadStream } from "node:fs";
import type { Command, Option } from "commander";
import { listed } from "@/lib/api/common";
import { SluiceError } from "@/lib/api/errors";
import { LARGEST_PLAN_MIB, parsePlan, savedPreview } from "@/lib/api/plan";
import type { Preview } from "@/lib/api/preview";
import type { DrainRequest } from "@/lib/api/runs";
import { fileProblem } from "@/lib/kube/files";
import { drainOptions } from "./drain";
import { nodeOptions } from "./nodes";
import { filled, inGroup, list, valued } from "./values";
import { whatIfOptions } from "./what-if";

export interface ApprovalFlags {
  accept?: string[];
  plan?: string;
}

export const approvalOptions = (): Option[] =>
  inGroup("Approving beforehand:", [
    valued("--accept <id-or-code>", "accept these findings and no others; repeatable", (text, previous: string[]) =>
      list(filled(text), previous),
    ).conflicts("yes"),
    valued("--plan <file>", "run what preview -o json wrote, and refuse if a risk is new; - for stdin", filled),
  ]);

async function readPlan(path: string): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of (path === "-" ? process.stdin : createReadStream(path)) as AsyncIterable<Buffer>) {
      chunks.push(chunk);
      if ((size += chunk.length) > LARGEST_PLAN_MIB * 2 ** 20)
        throw new SluiceError(
          "invalid",
          `The plan ${path} is over ${LARGEST_PLAN_MIB} MiB: check the path given to --plan.`,
        );
    }
  } catch (error) {
    if (!(error instanceof Error && "errno" in error)) throw error;
    throw new SluiceError(
      "invalid",
      `The plan ${path} ${fileProblem(error as NodeJS.ErrnoException)}: check the path given to --plan.`,
    );
  }
  return Buffer.concat(chunks);
}

async function planFile(path: string, words: readonly string[], command: Command): Promise<[Buffer, string]> {
  const settled = [...nodeOptions(), ...drainOptions("roll"), ...drainOptions("preview"), ...whatIfOptions()];
  const given = settled.flatMap((option) =>
    command.getOptionValueSource(option.attributeName()) === "cli" ? (option.long ?? []) : [],
  );
  if (words.length + given.length > 0) {
    throw new SluiceError(
      "invalid",
      `A plan has its own nodes and options, so leave out ${listed([...words, ...new Set(given)])}, or make a new plan.`,
    );
  }
  return [await readPlan(path), `The plan ${path}`];
}

export const plannedPreview = async (path: string, words: readonly string[], command: Command): Promise<Preview> =>
  savedPreview(...(await planFile(path, words, command)));

/** The part of a run's request that `--plan` settles, if it is given. */
export async function plannedRequest(
  words: readonly string[],
  { plan: path, accept = [] }: ApprovalFlags,
  command: Command,
): Promise<Pick<DrainRequest, "nodes" | "options" | "accept" | "acceptListedOnly" | "cluster" | "steps"> | undefined> {
  if (!path) return undefined;
  const plan = parsePlan(...(await planFile(path, words, command)));
  const kind = plan.options.roll ? "roll" : "drain";
  if (kind !== command.name())
    throw new SluiceError("invalid", `The plan ${path} is for a ${kind}: run it with sluice ${kind} --plan.`);
  return { ...plan, cluster: plan.cluster.uid, accept: [...plan.accept, ...accept], acceptListedOnly: true };
}
