// An agent's words. HTML in them is shown as text, an image is never loaded, and a link only asks to be opened.

import { memo, type ReactNode } from "react";
import ReactMarkdown, { type Components, type Options } from "react-markdown";
import remarkGfm from "remark-gfm";
import { useHighlight } from "../kit/highlight";
import { confirmLink } from "../kit/links";
import { visible } from "../kit/text";
import { Visible } from "../kit/Visible";
import { sectionsOf } from "./sections";
import "./markdown.css";

/** Further syntax, and how to draw it. */
export type Extension = { plugin: NonNullable<Options["remarkPlugins"]>[number]; components: Components };

type Props = { text: string; extension?: Extension };

export function Markdown({ text, extension }: Props) {
  return (
    <div className="markdown">
      {sectionsOf(text).map((section, at) => (
        <Section key={at} text={section} extension={extension} />
      ))}
    </div>
  );
}

const Section = memo(({ text, extension }: Props) => (
  <ReactMarkdown
    remarkPlugins={extension ? [remarkGfm, extension.plugin] : [remarkGfm]}
    components={{ ...COMPONENTS, ...extension?.components }}
  >
    {text}
  </ReactMarkdown>
));

function Link({ address, children }: { address: string | undefined; children: ReactNode }) {
  if (!address || address.startsWith("#")) return children;
  return (
    <button type="button" className="link" title={visible(address)} onClick={() => confirmLink(address)}>
      {children}
    </button>
  );
}

/** A heading in a message is no heading of the page. */
const Heading = ({ children }: { children?: ReactNode }) => <p className="title">{children}</p>;

const COMPONENTS: Components = {
  a: ({ href, children }) => <Link address={href}>{children}</Link>,
  img: ({ src, alt }) => <Link address={src}>[image{alt && `: ${alt}`}]</Link>,
  input: ({ checked }) => (checked ? "☑" : "☐"),
  code: ({ children }) => (
    <code>
      <Visible text={String(children ?? "")} />
    </code>
  ),
  pre: ({ node }) => {
    const code = node?.children[0];
    if (code?.type !== "element") return null;
    const text = code.children.map((child) => (child.type === "text" ? child.value : "")).join("");
    return (
      <Code
        code={text.replace(/\n$/, "")}
        language={String(code.properties.className ?? "").replace("language-", "")}
      />
    );
  },
  h1: Heading,
  h2: Heading,
  h3: Heading,
  h4: Heading,
  h5: Heading,
  h6: Heading,
};

function Code({ code, language }: { code: string; language: string }) {
  const lines = useHighlight(code, language);
  return (
    <pre className="block">
      {lines?.map((tokens, line) => (
        <span key={line}>
          {line > 0 && "\n"}
          {tokens.map(({ text, kind }, at) => (
            <span key={at} className={kind && `tok-${kind}`}>
              <Visible text={text} />
            </span>
          ))}
        </span>
      )) ?? <Visible text={code} />}
    </pre>
  );
}
