import type { IconName } from "../kit";

type Destination = {
  screen:
    | "home"
    | "runs"
    | "reviews"
    | "factories"
    | "agents"
    | "memory"
    | "schedules"
    | "spend"
    | "recovery"
    | "settings";
  label: string;
  icon: IconName;
  chord: string;
};

export const DESTINATIONS: Destination[] = [
  { screen: "home", label: "Command Center", icon: "home", chord: "mod+1" },
  { screen: "runs", label: "Runs", icon: "runs", chord: "mod+2" },
  { screen: "reviews", label: "Review", icon: "diff", chord: "mod+3" },
  { screen: "factories", label: "Factories", icon: "factory", chord: "mod+8" },
  { screen: "agents", label: "Agents", icon: "agent", chord: "mod+4" },
  { screen: "memory", label: "Memory", icon: "memory", chord: "mod+0" },
  { screen: "schedules", label: "Schedules", icon: "clock", chord: "mod+9" },
  { screen: "spend", label: "Spend", icon: "chart", chord: "mod+6" },
  { screen: "recovery", label: "Recovery", icon: "buoy", chord: "mod+7" },
  { screen: "settings", label: "Settings", icon: "settings", chord: "mod+5" },
];
