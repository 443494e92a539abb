import type { Prediction } from "../prediction";
import type { Simulation } from "../simulate/simulation";
import { budgetBlocks } from "./budget-blocks";
import { budgetsOverlap } from "./budgets-overlap";
import { controlPlane } from "./control-plane";
import { cordonRefused } from "./cordon-refused";
import { doNotDisrupt } from "./do-not-disrupt";
import { dryRunInconclusive, serverDisagrees } from "./dry-run";
import { evictionRefused } from "./eviction-refused";
import { fewerReplicas } from "./fewer-replicas";
import { gaps } from "./gaps";
import { heldByPace } from "./held-by-pace";
import { jobs, waitedFor } from "./jobs";
import { controlPlaneDown, controlPlaneUnhealthy, daemonOutage } from "./maintenance";
import { claimLost, dataLeftBehind, dataLost, scratchCleared } from "./local-data";
import { missingOption } from "./missing-option";
import { deadNode, deletionRefused, finalizers, notAwaited } from "./never-terminates";
import { newRevision } from "./new-revision";
import { notRolledOut } from "./not-rolled-out";
import { operatorMayLift } from "./operator-may-lift";
import { mindingOperators, operatorHarms, operatorMoves } from "./operators";
import { outage } from "./outage";
import { ownPod } from "./own-pod";
import { pending } from "./pending";
import { preemption } from "./preemption";
import { budgetBypassed, graceShortened, nothingSelected } from "./protections";
import { returns } from "./returns";
import type { RuleFinding } from "./rule-finding";
import { serverWarnings, unanswered, untestedVersion } from "./server-notes";
import { services } from "./services";
import { sharedDisk } from "./shared-disk";
import { partialSnapshot, templateDiffers } from "./snapshot";
import { surgeForbidden, surges } from "./surges";
import { timeLimit } from "./time-limit";
import { uncordonRefused } from "./uncordon-refused";
import { unknown } from "./unknown";
import { unmanagedPod } from "./unmanaged-pod";
import { webhookDown } from "./webhook-down";

/** Read from every variant of every batch, so a harm has one id whether a roll is previewed whole or batch by batch. */
export const HARMS: readonly ((simulation: Simulation) => RuleFinding[])[] = [
  deadNode,
  evictionRefused,
  budgetBlocks,
  budgetsOverlap,
  finalizers,
  deletionRefused,
  uncordonRefused,
  heldByPace,
  pending,
  controlPlaneDown,
  controlPlaneUnhealthy,
  daemonOutage,
  webhookDown,
  ownPod,
  jobs,
  unmanagedPod,
  sharedDisk,
  fewerReplicas,
  preemption,
  outage,
  dataLost,
  claimLost,
  dataLeftBehind,
  returns,
  doNotDisrupt,
  budgetBypassed,
  graceShortened,
  operatorHarms,
  unknown,
].map(mindingOperators);

/** Read once, from the whole drain or roll. */
export const NOTES: readonly ((prediction: Prediction) => RuleFinding[])[] = [
  cordonRefused,
  surgeForbidden,
  notRolledOut,
  nothingSelected,
  missingOption,
  serverDisagrees,
  partialSnapshot,
  templateDiffers,
  waitedFor,
  operatorMoves,
  operatorMayLift,
  services,
  controlPlane,
  newRevision,
  notAwaited,
  surges,
  scratchCleared,
  timeLimit,
  dryRunInconclusive,
  unanswered,
  serverWarnings,
  untestedVersion,
  gaps,
];
