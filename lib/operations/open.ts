import { Clusters } from "./clusters";
import { reviewer } from "./review";
import { Sluice, type Settings } from "./sluice";

export const openSluice = async (settings: Settings): Promise<Sluice> =>
  new Sluice(settings, await Clusters.find(settings), reviewer);
