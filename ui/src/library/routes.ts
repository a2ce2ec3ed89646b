import { go, type Route } from "../state";
import type { Subject } from "./unsaved";

export const LIBRARY: { label: string; route: Route } = { label: "Factories", route: { screen: "factories" } };

export const edit = (subject: Subject) => go({ screen: "factory", ...subject });

export const showLineage = (name: string) => go({ screen: "lineage", name });

export const showImprovement = (improvement: string) => go({ screen: "improvement", improvement });
