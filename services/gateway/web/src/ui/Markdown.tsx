import { memo } from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import gfm from "remark-gfm";

import { t } from "./texts";

function hostOf(address = "") {
  return /^https?:\/\//i.test(address) && URL.canParse(address) ? new URL(address).host : null;
}

/** A model may repeat what a document told it to say: no image loads, and a link names its host. */
const COMPONENTS: Components = {
  img: ({ alt }) => (
    <span className="muted">
      [{t("image")}
      {alt && `: ${alt}`}]
    </span>
  ),
  a: ({ href, children }) =>
    hostOf(href) ? (
      <a href={href} target="_blank" rel="noopener noreferrer nofollow">
        {children} <span className="muted">({hostOf(href)})</span>
      </a>
    ) : (
      children
    ),
};

/** Raw HTML stays text. */
export default memo(function Markdown({ text }: { text: string }) {
  return (
    <div className="markdown">
      <ReactMarkdown remarkPlugins={[gfm]} components={COMPONENTS}>
        {text}
      </ReactMarkdown>
    </div>
  );
});
