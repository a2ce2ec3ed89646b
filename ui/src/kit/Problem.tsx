import type { ApiError } from "@contracts";
import { Component, type ReactNode } from "react";
import { copyText, toApiError } from "../host";
import { announce, report } from "../state";
import { Button } from "./Button";
import { Icon } from "./Icon";
import { Words } from "./Visible";

type Props = {
  /** Nothing is drawn without one. */
  error: ApiError | null | undefined;
  /** What is unharmed. */
  safe?: string;
  onDismiss?: () => void;
  /** Buttons for the next step. */
  children?: ReactNode;
};

/** What happened, what is safe, the next step and a code to copy, in the panel that failed. */
export function ErrorPanel({ error, safe, onDismiss, children }: Props) {
  if (!error) return null;
  const copy = () =>
    copyText([`${error.code}: ${error.message}`, error.hint ?? ""].join("\n").trim()).then(
      () => announce("Copied the error"),
      report,
    );
  return (
    <div className="problem" role="alert">
      <Icon name="failed" tone="fail" />
      <div className="v">
        <b className="prose">
          <Words text={error.message} />
        </b>
        {(safe || error.hint) && (
          <p className="prose t2">
            <Words text={[error.hint, safe].filter(Boolean).join(" ")} />
          </p>
        )}
        <div className="h tight wrap">
          <code className="xs t2">{error.code}</code>
          <Button variant="quiet" icon="copy" label="Copy the error" onClick={copy} />
          <span className="end h tight">
            {onDismiss && (
              <Button variant="quiet" onClick={onDismiss}>
                Dismiss
              </Button>
            )}
            {children}
          </span>
        </div>
      </div>
    </div>
  );
}

export function Warning({ children }: { children: ReactNode }) {
  return (
    <div className="problem warning">
      <Icon name="blocked" tone="attention" />
      <div className="v">{children}</div>
    </div>
  );
}

/** One sentence, and as a child one action. */
export function Empty({ says, children }: { says: string; children?: ReactNode }) {
  return (
    <div className="empty">
      <p>{says}</p>
      {children}
    </div>
  );
}

/** A view that breaks leaves a named banner in its place, and the rest of the window working. */
export class ErrorBoundary extends Component<{ name: string; children: ReactNode }, { error: ApiError | null }> {
  override state: { error: ApiError | null } = { error: null };

  static getDerivedStateFromError(thrown: unknown) {
    return { error: toApiError(thrown) };
  }

  override render() {
    const { error } = this.state;
    if (!error) return this.props.children;
    return (
      <div className="padded">
        <ErrorPanel
          error={{ ...error, message: `${this.props.name} could not be shown: ${error.message}` }}
          safe="Your runs are not affected."
        >
          <Button onClick={() => this.setState({ error: null })}>Try again</Button>
        </ErrorPanel>
      </div>
    );
  }
}
