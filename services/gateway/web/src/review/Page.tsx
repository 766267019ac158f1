import { useQuery } from "@tanstack/react-query";
import { useEffect, useRef, useState } from "react";

import { get } from "../api/http";
import type { Box, Word } from "../api/types";
import type { Correction } from "../run/correction";
import type { Mark, Target } from "../run/values";
import { sentence } from "../ui/format";
import { Failure, Notice } from "../ui/states";

export interface Pointing {
  lit?: string;
  onLight: (fieldName?: string) => void;
  onEdit?: (target: Target) => void;
  /** Set while a click on a word should fill the value being corrected. */
  picking?: Correction;
}

interface Props extends Pointing {
  path: string;
  document: number;
  page: number;
  size: [number, number];
  marks: Mark[];
}

function placed([left, top, right, bottom]: Box, [width, height]: [number, number]) {
  const percent = (part: number, whole: number) => `${(100 * part) / whole}%`;
  return {
    left: percent(left, width),
    top: percent(top, height),
    width: percent(right - left, width),
    height: percent(bottom - top, height),
  };
}

function Words({ path, document, page, size, picking }: Props & { picking: Correction }) {
  const { data: words, error } = useQuery({
    queryKey: ["words", path],
    queryFn: () => get<Word[]>(`${path}/words`),
    staleTime: Infinity,
  });
  if (error) return <Failure error={error} />;
  if (words?.length === 0)
    return <Notice tone="info">This page is a picture. Type the value.</Notice>;
  return words?.map((word, index) => (
    <button
      key={index}
      type="button"
      className="word"
      tabIndex={-1}
      aria-label={word.text}
      aria-pressed={picking.draft?.picked?.words.includes(word) ?? false}
      style={placed(word.bbox, size)}
      // The editor keeps the focus, so that Enter saves.
      onMouseDown={(event) => event.preventDefault()}
      onClick={() => picking.pick(document, page, word)}
    />
  ));
}

export function Page(props: Props) {
  const { size, picking, onLight, onEdit } = props;
  const [broken, setBroken] = useState(false);
  const paper = useRef<HTMLDivElement>(null);
  useEffect(() => {
    paper.current
      ?.querySelector('[data-lit="true"]:not(:hover)')
      ?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [props.lit]);
  if (broken) return <Notice tone="bad">This page cannot be shown. Download the file.</Notice>;
  return (
    <div ref={paper} className="paper" style={{ aspectRatio: size[0] / size[1] }}>
      <img src={props.path} alt={`Page ${props.page}`} onError={() => setBroken(true)} />
      {props.marks.map(({ name, field, source, target }) => (
        <button
          key={name}
          type="button"
          className={`mark ${target ? "" : "table"}`}
          tabIndex={-1}
          title={sentence(name)}
          data-doubtful={field.status === "uncertain"}
          data-lit={name === props.lit}
          style={placed(source.bbox as Box, size)}
          onMouseEnter={() => onLight(name)}
          onMouseLeave={() => onLight()}
          onClick={() => target && onEdit?.(target)}
        />
      ))}
      {picking && <Words {...props} picking={picking} />}
    </div>
  );
}
