import "./styles/tokens.css";
import "./styles/base.css";
import "./kit/kit.css";
import { createRoot } from "react-dom/client";
import { App } from "./app/App";
import { followAppearance } from "./app/appearance";
import { keepFonts } from "./app/fonts";
import { setTitle, windowInfo } from "./host";
import { HOST, report, useNavigation } from "./state";
import { yieldToKey } from "./state/pacer";
import { connect, useStore } from "./state/store";

async function start(root: HTMLElement) {
  keepFonts();
  const { view, host, authority, safeGraphics, appearance } = await windowInfo();
  // The machine was switched while this window opened.
  if (host !== HOST) return location.replace(host ? `/?${new URLSearchParams({ host })}` : "/");
  setTitle("Reeve").catch(report);
  followAppearance(appearance);
  useStore.setState({ view, authority, safeGraphics });
  if (view.kind === "run" || view.kind === "review") {
    useNavigation.setState({ route: { screen: view.kind, operation: view.operation } });
  }
  // A terminal window may not read state; its pane watches its own stream.
  if (authority.includes("read")) connect();
  else useStore.setState({ link: { kind: "live" } });
  addEventListener("keydown", yieldToKey, true);
  createRoot(root).render(<App />);
}

const root = document.getElementById("root");
if (root) void start(root);
