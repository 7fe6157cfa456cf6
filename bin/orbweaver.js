#!/usr/bin/env node
import module from "node:module";
import { limitsAddresses, runAgain } from "./address-limit.js";

// From Node 22 on, this keeps the compiled code for the next start.
module.enableCompileCache?.();

if (limitsAddresses()) runAgain();
else await import("../dist/cli.js");
