import "./ahead";

export { keys } from "./keys";
export { ReviewScreen } from "./ReviewScreen";
