import { type Ref, useEffect, useEffectEvent, useState } from "react";
import { Button, Icon, onKeys } from "../kit";
import type { Session } from "./session";
import { token } from "./theme";

type Props = { session: Session; onClose: () => void; ref: Ref<HTMLInputElement> };

export function Search({ session: { search, history }, onClose, ref }: Props) {
  const [query, setQuery] = useState("");
  const [found, setFound] = useState({ resultIndex: -1, resultCount: 0 });
  useEffect(() => {
    const listener = search.onDidChangeResults(setFound);
    return () => {
      listener.dispose();
      search.clearDecorations();
    };
  }, [search]);
  const find = (direction: "findPrevious" | "findNext", text = query) => {
    const mark = token("attention-glyph");
    search[direction](text, {
      incremental: text !== query,
      caseSensitive: text !== text.toLowerCase(),
      decorations: {
        matchBackground: token("terminal-match"),
        activeMatchBorder: mark,
        matchOverviewRuler: mark,
        activeMatchColorOverviewRuler: mark,
      },
    });
    setQuery(text);
  };
  const findAgain = useEffectEvent(() => {
    search.clearDecorations();
    if (query) find("findPrevious");
  });
  useEffect(() => {
    let open = true;
    history.recall(() => open && findAgain());
    return () => {
      open = false;
    };
  }, [history]);
  const { resultIndex, resultCount } = found;
  const tally = resultIndex < 0 ? `${resultCount}+ matches` : `${resultIndex + 1} of ${resultCount}`;
  return (
    <div className="terminal-search h tight">
      <Icon name="search" tone="t3" small />
      <input
        ref={ref}
        type="search"
        aria-label="Search the terminal"
        placeholder="Search"
        // biome-ignore lint/a11y/noAutofocus: it appears because search was asked for
        autoFocus
        value={query}
        // The newest output is at the bottom, so a search goes upwards.
        onChange={({ target }) => find("findPrevious", target.value)}
        onKeyDown={onKeys({
          enter: () => find("findPrevious"),
          "shift+enter": () => find("findNext"),
          escape: onClose,
        })}
      />
      <span className="xs t2" role="status">
        {query && (resultCount === 0 ? "No matches" : tally)}
      </span>
      <Button variant="quiet" icon="up" label="Earlier match" hint="enter" onClick={() => find("findPrevious")} />
      <Button variant="quiet" icon="down" label="Later match" hint="shift+enter" onClick={() => find("findNext")} />
      <Button variant="quiet" icon="close" label="Close the search" hint="escape" onClick={onClose} />
    </div>
  );
}
