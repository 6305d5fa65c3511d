import { eachLab } from "../support/lab.ts";
import { configurationTests } from "./configuration.ts";
import { gateTests } from "./gate.ts";
import { maintenanceTests } from "./maintenance.ts";
import { problemTests } from "./problems.ts";
import { rawTests } from "./raw.ts";
import { secretTests } from "./secrets.ts";

// One lab for each version serves every group of tests; each group makes objects of its own.
eachLab("changes", {}, (lab) => {
  if (lab.atLeast("7.0")) gateTests(lab);
  maintenanceTests(lab);
  problemTests(lab);
  configurationTests(lab);
  rawTests(lab);
  secretTests(lab);
});
