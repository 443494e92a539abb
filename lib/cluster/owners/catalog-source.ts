import type { Owner } from "./owner";

/**
 * github.com/operator-framework/operator-lifecycle-manager at 992bb0977: ensurePod in
 * pkg/controller/registry/reconciler/grpc.go. Before e5da837f9 its reference does not say `controller: true`.
 */
export const catalogSource: Owner = {
  apiVersion: "operators.coreos.com/v1alpha1",
  kind: "CatalogSource",
  keepsNames: false,
  recreatesPods: true,
};
