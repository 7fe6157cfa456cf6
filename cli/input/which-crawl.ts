// A command names its crawl by an id or by the label of a series.
import { Option } from "commander";

export const labelOption = (): Option => new Option("--label <name>", "the latest good crawl of this series");
