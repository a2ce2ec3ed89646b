import type { CheckRun } from "@contracts";
import { useLayoutEffect, useMemo, useRef, useState } from "react";
import { copyText } from "../host";
import { Button, CHECK, ErrorPanel, Icon, plainOutput, plural, textFromBase64, useKeys, Visible } from "../kit";
import { CheckHint } from "../runs/facts";
import { announce, report, useQuery } from "../state";
import { outcomeOf } from "./Evidence";
import { Tests } from "./Tests";

/** The end of a log says the most, so that is drawn first. */
const PAGE_CHARS = 64_000;

type Props = { check: CheckRun; target: string; onClose: () => void };

/** What a check, a hook or a set-up command printed. */
export function Output({ check, target, onClose }: Props) {
  const { data, error, reload } = useQuery("artifact.get", check.log ? { artifact: check.log } : null);
  const text = useMemo(() => data && plainOutput(textFromBase64(data.data)), [data]);
  const [drawn, setDrawn] = useState(PAGE_CHARS);
  const scroller = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (text) scroller.current?.scrollTo(0, scroller.current.scrollHeight);
  }, [text]);
  useKeys({ escape: onClose });
  const waiting = check.status === "pending" || check.status === "running";
  const unrun = check.status === "skipped" || check.status === "deferred";
  const corrupt = error?.code === "corrupt_artifact";
  return (
    <section className="review-output" aria-label="Check output">
      <header className="review-tools h">
        <Icon name={CHECK[check.status].icon} tone={CHECK[check.status].tone} />
        <b className="cut">
          <Visible text={check.name} />
        </b>
        <span className="t2 cut">{outcomeOf(check, target)}</span>
        <span className="end h tight">
          {text && (
            <Button
              variant="quiet"
              icon="copy"
              label="Copy the output"
              onClick={() => copyText(text).then(() => announce("Copied the output"), report)}
            />
          )}
          <Button variant="quiet" icon="close" label="Close the output" hint="escape" onClick={onClose} />
        </span>
      </header>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: WebKit does not make scrolling regions focusable by itself */}
      <div className="scroll padded v" ref={scroller} tabIndex={0}>
        <pre className="prose t3">
          $ <Visible text={check.run} />
        </pre>
        <ErrorPanel error={error}>{!corrupt && <Button onClick={reload}>Try again</Button>}</ErrorPanel>
        {text && text.length > drawn && (
          <Button onClick={() => setDrawn(drawn + PAGE_CHARS)}>
            Show earlier output ({plural(text.length - drawn, "character")})
          </Button>
        )}
        {text && (
          <pre className="prose">
            <Visible text={text.slice(-drawn)} />
          </pre>
        )}
        <Tests tests={check.tests} />
        <CheckHint hint={check.hint} />
        {(!check.log || text === "") && (
          <p className="sm t2">
            {waiting ? "Its output appears here when it ends." : unrun ? "It has not been run." : "It printed nothing."}
          </p>
        )}
      </div>
    </section>
  );
}
