import { Suspense, useEffect } from "react";
import { Formatted } from "../handoff/HandoffCard";
import { Home } from "../home/Home";
import { setTitle } from "../host";
import { ErrorBoundary } from "../kit";
import { type Route, report, useNavigation, useStore } from "../state";
import { later } from "./later";

// Only the Command Center is in the start-up bundle.
const RunScreen = later(async () => (await import("../run/RunScreen")).RunScreen);
const ReviewScreen = later(async () => (await import("../review")).ReviewScreen);
const PLAIN = {
  runs: later(async () => (await import("../runs/RunsScreen")).RunsScreen),
  reviews: later(async () => (await import("../runs/ReviewsScreen")).ReviewsScreen),
  agents: later(async () => (await import("../agents/AgentsScreen")).AgentsScreen),
  settings: later(async () => (await import("../settings/SettingsScreen")).SettingsScreen),
};

// These are opened seldom, so they take no memory until then.
const SpendScreen = later(async () => (await import("../spend/SpendScreen")).SpendScreen);
const TeamsScreen = later(async () => (await import("../agents/TeamsScreen")).TeamsScreen);
const SchedulesScreen = later(async () => (await import("../schedules/SchedulesScreen")).SchedulesScreen);
const FactoriesScreen = later(async () => (await import("../library/FactoriesScreen")).FactoriesScreen);
const EditorScreen = later(async () => (await import("../library/editor/EditorScreen")).EditorScreen);
const LineageScreen = later(async () => (await import("../library/LineageScreen")).LineageScreen);
const ImprovementScreen = later(async () => (await import("../library/improve/ImprovementScreen")).ImprovementScreen);
const MemoryScreen = later(async () => (await import("../memory/MemoryScreen")).MemoryScreen);
const PageScreen = later(async () => (await import("../memory/PageScreen")).PageScreen);
const RecoveryScreen = later(async () => (await import("../recovery/RecoveryScreen")).RecoveryScreen);

const SETTLED_MS = 1500;

/** A screen that fails to load says so when it is opened. */
const preload = () =>
  Promise.allSettled([RunScreen, ReviewScreen, Formatted, ...Object.values(PLAIN)].map((each) => each.preload()));

export function Screen() {
  useEffect(() => {
    const timer = setTimeout(preload, SETTLED_MS);
    return () => clearTimeout(timer);
  }, []);
  // Not deferred: keys must never reach a screen that has been left, and live updates would keep restarting the render.
  const route = useNavigation((navigation) => navigation.route);
  const title = useStore(({ view, operations }) => {
    const name = view.kind !== "main" && "operation" in route && operations.get(route.operation)?.title;
    return name ? `${route.screen === "review" ? "Review" : "Run"}: ${name}` : null;
  });
  useEffect(() => {
    if (title) setTitle(`${title} – Reeve`).catch(report);
  }, [title]);
  return (
    <Suspense>
      <ErrorBoundary key={JSON.stringify(route)} name="This screen">
        {screenOf(route)}
      </ErrorBoundary>
    </Suspense>
  );
}

function screenOf(route: Route) {
  if (route.screen === "run") return <RunScreen id={route.operation} />;
  if (route.screen === "review") return <ReviewScreen operation={route.operation} />;
  if (route.screen === "home") return <Home />;
  if (route.screen === "agents" && route.page === "teams") return <TeamsScreen />;
  if (route.screen === "schedules") return <SchedulesScreen />;
  if (route.screen === "factories") return <FactoriesScreen page={route.page} />;
  if (route.screen === "factory") return <EditorScreen subject={route} />;
  if (route.screen === "lineage") return <LineageScreen name={route.name} />;
  if (route.screen === "improvement") return <ImprovementScreen id={route.improvement} />;
  if (route.screen === "memory") return <MemoryScreen tab={route.page ?? "pages"} />;
  if (route.screen === "page") return <PageScreen home={route.home} name={route.name} />;
  if (route.screen === "spend") return <SpendScreen />;
  if (route.screen === "recovery") return <RecoveryScreen />;
  const Plain = PLAIN[route.screen];
  return <Plain />;
}
