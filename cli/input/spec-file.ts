import { UsageError } from "../../shared/errors.ts";
import { MAX_SPEC_BYTES } from "../../shared/spec/limits.ts";
import { readYaml, type SpecFile } from "../../shared/spec/parse/yaml.ts";
import { GARBLED, isGarbled, readTextFile } from "./text-file.ts";

export type { SpecFile };

export async function readSpecFile(file: string): Promise<SpecFile> {
  const source = readYaml(await readTextFile(file, MAX_SPEC_BYTES), {
    at: (line) => `${file}:${line}`,
    faultOf: (text) => (isGarbled(text) ? GARBLED : undefined),
  });
  if (!source) throw new UsageError(`${file}: the file is empty`);
  return source;
}
