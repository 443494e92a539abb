import { CommanderError } from "commander";
import { isSluiceError, messageOf } from "@/lib/api/errors";
import { normalized } from "./flags/arguments";
import { createProgram } from "./program";
import { flush, tell } from "./terminal/output";
import { styled } from "./terminal/text";

function fail(error: unknown): void {
  // A reader that has seen enough, such as `head`, is no fault, and must not stop a drain halfway.
  if ((error as NodeJS.ErrnoException).code === "EPIPE") return;
  process.exitCode = 1;
  tell([[styled("red", "error: "), messageOf(error)]]);
  if (process.env.SLUICE_DEBUG && error instanceof Error && !isSluiceError(error)) tell(error.stack?.split("\n") ?? []);
}

process.stdout.on("error", fail);
process.stderr.on("error", () => {});

// Deployments often leave a variable empty to mean that it is not set.
for (const [name, value] of Object.entries(process.env)) {
  if (name.startsWith("SLUICE_") && value === "") delete process.env[name];
}

try {
  const program = createProgram();
  await program.parseAsync(normalized(process.argv.slice(2), program), { from: "user" });
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode;
  else fail(error);
}
await flush();
process.exit();
