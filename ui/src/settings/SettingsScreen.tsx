import type { ApiError, Settings } from "@contracts";
import { lazy, Suspense, useState } from "react";
import { toApiError } from "../host";
import { Button, ErrorPanel, Facts, Field, onKeys, Page, Scroll, Segments, Select } from "../kit";
import {
  diagnose,
  go,
  HOST,
  showOverlay,
  useDiagnosis,
  useLive,
  useNavigation,
  useQuery,
  useStore,
  useWorkspace,
} from "../state";
import { Probes, Runtimes } from "../workspace/Health";
import { changeSettings, THEMES } from "./change";
import { SETTINGS_PAGES } from "./pages";
import { Trust } from "./Trust";
import { WorkspaceSettings } from "./WorkspaceSettings";
import "./settings.css";

const PAGES = {
  general: General,
  providers: lazy(async () => ({ default: (await import("./providers/Providers")).Providers })),
  models: lazy(async () => ({ default: (await import("./models/Models")).Models })),
  mcp: lazy(async () => ({ default: (await import("./McpServers")).McpServers })),
  budgets: lazy(async () => ({ default: (await import("./Limits")).Budgets })),
  prices: lazy(async () => ({ default: (await import("./Prices")).Prices })),
  scheduler: lazy(async () => ({ default: (await import("./Limits")).Scheduler })),
  disk: lazy(async () => ({ default: (await import("./Disk")).Disk })),
  secrets: lazy(async () => ({ default: (await import("./Secrets")).Secrets })),
  webhooks: lazy(async () => ({ default: (await import("./Webhooks")).Webhooks })),
  gateway: lazy(async () => ({ default: (await import("./Gateway")).Gateway })),
  updates: lazy(async () => ({ default: (await import("./Updates")).Updates })),
  diagnostics: lazy(async () => ({ default: (await import("./Diagnostics")).Diagnostics })),
};

export function SettingsScreen() {
  const page = useNavigation(({ route }) => (route.screen === "settings" && route.page) || "general");
  const Shown = PAGES[page];
  return (
    <Page
      title="Settings"
      header={
        <Segments
          className="settings-pages"
          label="Page"
          value={page}
          options={SETTINGS_PAGES}
          onChange={(next) => go({ screen: "settings", page: next })}
        />
      }
    >
      <Scroll>
        <div className="sheet settings">
          <Suspense>
            <Shown />
          </Suspense>
        </div>
      </Scroll>
    </Page>
  );
}

function General() {
  const settings = useStore((state) => state.settings);
  const workspace = useWorkspace();
  return (
    <>
      {workspace ? (
        <WorkspaceSettings key={workspace.id} workspace={workspace} />
      ) : (
        <section className="h">
          <p className="grow prose t2">Checks and gate rules belong to a workspace, and there is none yet.</p>
          <Button onClick={() => showOverlay("add")}>Add a workspace</Button>
        </section>
      )}
      {workspace && <Trust workspace={workspace} />}
      {settings && <AppSettings settings={settings} />}
      <Doctor />
    </>
  );
}

const SCALES = [100, 110, 125, 150, 175, 200];

function AppSettings({ settings }: { settings: Settings }) {
  const [error, setError] = useState<ApiError | null>(null);
  const [editor, setEditor] = useState<string | null>(null);
  const change = (changed: Partial<Settings>) =>
    changeSettings(changed).then(
      () => setError(null),
      (thrown) => setError(toApiError(thrown)),
    );
  const saveEditor = () => editor !== null && editor !== settings.editor && change({ editor });
  const toggle = (name: "reduced_motion" | "notifications", words: string) => (id: string) => (
    <span className="h t2">
      <input
        id={id}
        type="checkbox"
        checked={settings[name]}
        onChange={({ target }) => change({ [name]: target.checked })}
      />
      <span className="prose">{words}</span>
    </span>
  );
  const scales = [...new Set([...SCALES, settings.scale])].sort((a, b) => a - b);
  return (
    <section className="v" aria-label="App">
      <h2 className="subject">App</h2>
      <fieldset className="form" disabled={!useLive()}>
        <Field label="Theme">
          {(id) => (
            <Select
              id={id}
              label="Theme"
              value={settings.theme}
              options={THEMES}
              onChange={(theme) => change({ theme })}
            />
          )}
        </Field>
        <Field label="Scale">
          {(id) => (
            <Select
              id={id}
              label="Scale"
              value={String(settings.scale)}
              options={scales.map((scale) => [String(scale), `${scale}%`])}
              onChange={(scale) => change({ scale: Number(scale) })}
            />
          )}
        </Field>
        <Field label="Reduce motion">{toggle("reduced_motion", "No transitions, whatever the system prefers")}</Field>
        <Field label="Notifications">{toggle("notifications", "When a run needs you")}</Field>
        <Field
          label="Editor"
          help={`A command line, to which the path is appended.${HOST ? ` Only an app on ${HOST} runs it.` : ""}`}
        >
          {(id) => (
            <input
              id={id}
              className="field mono"
              placeholder="The system’s default"
              spellCheck={false}
              value={editor ?? settings.editor}
              onChange={({ target }) => setEditor(target.value)}
              onBlur={saveEditor}
              onKeyDown={onKeys({ enter: saveEditor })}
            />
          )}
        </Field>
      </fieldset>
      <ErrorPanel error={error} />
    </section>
  );
}

function Doctor() {
  const { diagnosis, looking } = useDiagnosis();
  const status = useQuery("status", {}).data;
  return (
    <section className="v" aria-label={HOST ?? "This machine"}>
      <div className="h">
        <h2 className="subject">{HOST ?? "This machine"}</h2>
        <Button className="end" needs="read" disabled={looking} onClick={diagnose}>
          {looking ? "Looking…" : "Look again"}
        </Button>
      </div>
      <Runtimes />
      <Probes />
      <Facts
        facts={{
          Data: diagnosis && <code>{diagnosis.home}</code>,
          Log: diagnosis && <code>{diagnosis.log}</code>,
          Supervisor: status && (
            <code>
              {status.version}, pid {status.pid}
            </code>
          ),
        }}
      />
    </section>
  );
}
