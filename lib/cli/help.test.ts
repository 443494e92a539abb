import { expect, test } from "vitest";
import { createProgram } from "./program";

function printed(...words: string[]): string {
  let text = "";
  const program = createProgram();
  for (const command of program.commands)
    command.configureOutput({ writeOut: (more) => (text += more), getOutHelpWidth: () => 80 });
  expect(() => program.parse(words, { from: "user" })).toThrow("outputHelp");
  return text;
}

test.each(["preview", "drain", "roll", "check"])("%s --help fits a screen, and its examples parse", (name) => {
  const help = printed(name, "--help");
  const known = createProgram().commands.find((command) => command.name() === name)!.options;
  expect(help.split("\n").length).toBeLessThanOrEqual(40);
  expect(help).not.toContain("--kubeconfig");
  const flags = help.slice(help.indexOf("Examples:")).match(/ --[\w-]+/g)!;
  expect(known.map(({ long }) => ` ${long}`)).toEqual(expect.arrayContaining(flags));
});
