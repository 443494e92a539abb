export { NodePage as default } from "@/components/node/node-page";
