export { PreviewPage as default } from "@/components/preview/preview-page";
