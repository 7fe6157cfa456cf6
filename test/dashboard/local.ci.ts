// Needs chromium.
import { test } from "node:test";
import { scratch } from "../api/support.ts";
import { testJobs } from "./homes.ts";

test("the dashboard, locally", (t) => testJobs(t, scratch()));
