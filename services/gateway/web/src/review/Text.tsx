import { memo } from "react";

import { shown } from "../ui/format";

const BETWEEN_TAGS = /(?<=>)([^<>\s][^<>]*)(?=<)/;

/** A document without pages. In XML the values stand out from the tags. */
export const Text = memo(function Text({ text }: { text: string }) {
  const pieces = shown(text).split(BETWEEN_TAGS);
  return (
    <pre className="text">
      {pieces.map((piece, index) => (index % 2 ? <mark key={index}>{piece}</mark> : piece))}
    </pre>
  );
});
