import type { Command, Option } from "commander";
import { program } from "../../cli/program.ts";
import { blocks, code, page, sentence, table } from "./markdown.ts";

/** What follows the list of flags in a command's help, such as its examples. */
function afterword(command: Command): string {
  let help = "";
  const { writeOut } = command.configureOutput();
  command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
  command.configureOutput({ writeOut });
  return help.slice(command.helpInformation().length).trim();
}

const flagsOf = (command: Command): Option[] => command.options.filter(({ hidden }) => !hidden);
const rowOf = (option: Option): string[] => [
  code(option.flags),
  sentence(program.createHelp().optionDescription(option)),
];

function section(command: Command, crawl: Command): string {
  // The spec's flags stand once, under `crawl`.
  const isShared = ({ flags, description, helpGroupHeading = "Options:" }: Option): boolean =>
    command !== crawl &&
    helpGroupHeading !== "Options:" &&
    crawl.options.some((option) => option.flags === flags && option.description === description);
  const headingOf = (option: Option): string => (option.helpGroupHeading ?? "Options:").slice(0, -1);
  const own = flagsOf(command).filter((option) => !isShared(option));
  const groups = [...new Set(own.map(headingOf))];
  const shared = [...new Set(flagsOf(command).filter(isShared).map(headingOf))];
  const examples = afterword(command).replace("Examples:\n", "").replace(/^ +/gm, "");
  const named = command.registeredArguments.filter(({ description }) => description);
  return blocks(
    `## ${command.name()}`,
    `${code(`orbweaver ${command.name()} ${command.usage()}`)}: ${sentence(command.description())}`,
    examples && `\`\`\`sh\n${examples}\n\`\`\``,
    table(
      ["argument", "meaning"],
      named.map((argument) => [code(argument.name()), sentence(argument.description)]),
    ),
    ...groups.map((group) =>
      blocks(
        groups.length > 1 && `### ${group}`,
        table(["flag", "meaning"], own.filter((option) => headingOf(option) === group).map(rowOf)),
      ),
    ),
    shared.length > 0 && `It also takes these groups of [\`crawl\`'s flags](#crawl): ${shared.join("; ")}.`,
  );
}

export function cliPage(): string {
  const crawl = program.commands.find((command) => command.name() === "crawl") as Command;
  return page(
    "The command line",
    "the commands in cli/",
    "`orbweaver help COMMAND` prints the same in a terminal.",
    table(
      ["command", "does"],
      program.commands.map((one) => [
        `[${code(one.name())}](#${one.name()})`,
        sentence(one.summary() || one.description()),
      ]),
    ),
    "## Exit codes and environment",
    `\`\`\`\n${afterword(program)}\n\`\`\``,
    ...program.commands.map((command) => section(command, crawl)),
  );
}
