import { EVICTIONS } from "./evictions";
import { PLACEMENT } from "./placement";
import { WORKLOADS } from "./workloads";

export const SCENARIOS = [...PLACEMENT, ...EVICTIONS, ...WORKLOADS];
