import { emulatedAws } from "../../support/aws.ts";
import { portsSuite } from "../../support/ports-suite.ts";

const aws = emulatedAws();
portsSuite("AWS", async (t) => aws.open(t).home);
