export { RunPage as default } from "@/components/drain/run-page";
