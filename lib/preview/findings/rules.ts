import type { Prediction } from "../outcomes/prediction";
import { budgetBlocks, budgetsOverlap } from "./budget-blocks";
import { ownPod, preemption, volumeHangs } from "./bystanders";
import { cannotStart, referencesNotChecked } from "./cannot-start";
import { controlPlane, controlPlaneDown, controlPlaneUnhealthy, versionSkew } from "./control-plane";
import { excuses } from "./excuses";
import { gaps } from "./gaps";
import { jobs, waitedFor } from "./jobs";
import { claimLost, dataLeftBehind, dataLost, sharedDisk } from "./local-data";
import { missingOption } from "./missing-option";
import { deletionRefused, finalizers, notAwaited } from "./never-terminates";
import { newNode } from "./new-node";
import { deadNode, missesDeadline, nodeUnhealthy, poweredOff, staysDown } from "./node-trouble";
import { mindingOperators, operatorHarms, operatorMayLift, operatorMoves } from "./operators";
import { pending } from "./pending";
import { budgetBypassed, doNotDisrupt, graceShortened } from "./protections";
import { cordonRefused, evictionRefused, serverDisagrees, uncordonRefused } from "./refusals";
import { noPreStop, noProbe } from "./requests";
import type { Rule } from "./rule";
import { admissionNotAsked, dryRunInconclusive, serverWarnings, untestedVersion } from "./server-notes";
import { leavesLoadBalancer, serviceDown, servicesFollow } from "./services";
import { fewerReplicas, outage, quorumLost, unmanagedPod } from "./shortfalls";
import { partialSnapshot } from "./snapshot";
import { heldByPace, leftOnNode, neverFinishes, nothingSelected, returns } from "./staying";
import { surgeForbidden, surges } from "./surges";
import { newRevision, notRolledOut, templateDiffers } from "./templates";
import { timeLimit } from "./time-limit";
import { unknown } from "./unknown";

/** In order: a rule for any shortfall comes after those that know its cause. */
export const RULES: { ofSimulation: readonly Rule[]; ofWhole: readonly Rule<Prediction>[] } = {
  ofSimulation: [
    deadNode,
    poweredOff,
    staysDown,
    missesDeadline,
    mindingOperators(evictionRefused),
    mindingOperators(budgetBlocks),
    budgetsOverlap,
    finalizers,
    deletionRefused,
    uncordonRefused,
    heldByPace,
    neverFinishes,
    cannotStart,
    pending,
    newNode,
    controlPlaneDown,
    controlPlaneUnhealthy,
    nodeUnhealthy,
    serviceDown,
    leavesLoadBalancer,
    volumeHangs,
    ownPod,
    jobs,
    operatorHarms,
    unmanagedPod,
    sharedDisk,
    preemption,
    leftOnNode,
    fewerReplicas,
    outage,
    quorumLost,
    dataLost,
    claimLost,
    dataLeftBehind,
    returns,
    doNotDisrupt,
    budgetBypassed,
    graceShortened,
    unknown,
  ],
  ofWhole: [
    cordonRefused,
    surgeForbidden,
    nothingSelected,
    missingOption,
    versionSkew,
    serverDisagrees,
    dryRunInconclusive,
    partialSnapshot,
    templateDiffers,
    notRolledOut,
    excuses,
    waitedFor,
    operatorMoves,
    operatorMayLift,
    servicesFollow,
    noProbe,
    noPreStop,
    referencesNotChecked,
    controlPlane,
    newRevision,
    notAwaited,
    surges,
    timeLimit,
    admissionNotAsked,
    serverWarnings,
    untestedVersion,
    gaps,
  ],
};
