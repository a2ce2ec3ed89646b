export { keys } from "./keys";
export { ReviewScreen } from "./ReviewScreen";
