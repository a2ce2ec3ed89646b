export { hasEnded, isMoving } from "./mirror";
export { back, chooseWorkspace, go, type Route, showEverywhere, useNavigation } from "./navigation";
export { announce, report } from "./notices";
export { type Action, type Query, useAction, useOperation, useQuery } from "./requests";
export { useAuthority, useLive, useStore } from "./store";
export { useScope, useWorkspace } from "./workspace";
