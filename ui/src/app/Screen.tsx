import { lazy, Suspense, useDeferredValue, useEffect } from "react";
import { Home } from "../home/Home";
import { setTitle } from "../host";
import { ErrorBoundary } from "../kit";
import { type Route, report, useNavigation, useStore } from "../state";

// Only the Command Center is in the start-up bundle.
const RunScreen = lazy(async () => ({ default: (await import("../run/RunScreen")).RunScreen }));
const ReviewScreen = lazy(async () => ({ default: (await import("../review")).ReviewScreen }));
const PLAIN = {
  home: Home,
  runs: lazy(async () => ({ default: (await import("../runs/RunsScreen")).RunsScreen })),
  reviews: lazy(async () => ({ default: (await import("../runs/ReviewsScreen")).ReviewsScreen })),
  agents: lazy(async () => ({ default: (await import("../agents/AgentsScreen")).AgentsScreen })),
  settings: lazy(async () => ({ default: (await import("../settings/SettingsScreen")).SettingsScreen })),
};

export function Screen() {
  // The screen that is showing stays until the next one has loaded.
  const route = useDeferredValue(useNavigation((navigation) => navigation.route));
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
  const Plain = PLAIN[route.screen];
  return <Plain />;
}
