import { setTimeout as sleep } from "node:timers/promises";
import { Argument, type Command } from "commander";
import { withClient, type CommandFlags } from "../command";
import { completionOf } from "../flags/completion";
import { printDocument } from "../terminal/output";

/** A shell that waits longer than this for a cluster seems to hang. */
const PATIENCE_MS = 4000;

/** Each asks `sluice __complete` for the words, and falls back on file names. */
const SCRIPTS = {
  bash: `_sluice() {
  local word
  COMPREPLY=()
  while IFS= read -r word; do COMPREPLY+=("$word"); done < <(
    sluice __complete --line "\${COMP_LINE:0:COMP_POINT}" 2>/dev/null </dev/null
  )
}
complete -o default -F _sluice sluice`,
  zsh: `#compdef sluice
_sluice() {
  local -a found
  found=(\${(f)"$(sluice __complete --line "\${words[1,CURRENT]}" 2>/dev/null </dev/null)"})
  compset -P '--*='
  compadd -a found || _files
}
compdef _sluice sluice`,
  fish: `function __sluice_complete
  set -l option (string match -r -- '^--[^=]*=' (commandline -ct))
  for word in (sluice __complete --line (commandline -cp) 2>/dev/null </dev/null)
    echo -- "$option$word"
  end
end
complete -c sluice -a '(__sluice_complete)'`,
};

export function addCompletion(program: Command): void {
  program
    .command("completion")
    .description("print a script that completes commands, options, nodes and runs")
    .addArgument(new Argument("<shell>").choices(Object.keys(SCRIPTS)))
    .addHelpText("after", "\nFor example, in ~/.bashrc: source <(sluice completion bash)")
    .action((shell: keyof typeof SCRIPTS) => printDocument(SCRIPTS[shell]));

  program
    .command("__complete", { hidden: true })
    .requiredOption("--line <text>")
    .action(async ({ line }: { line: string }) => {
      const { prefix, words, flags } = completionOf(program, line);
      const offer = (all: string[]): void => {
        const matches = all.filter((word) => word.startsWith(prefix));
        if (matches.length > 0) printDocument(matches.join("\n"));
      };
      if (Array.isArray(words)) return offer(words);
      const asked = withClient(flags as CommandFlags, async (client) =>
        offer(words === "nodes" ? await client.nodeNames() : (await client.listRuns()).map(({ id }) => id)),
      );
      await Promise.race([asked, sleep(PATIENCE_MS)]);
    });
}
