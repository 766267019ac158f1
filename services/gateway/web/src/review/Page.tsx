import { useQuery } from "@tanstack/react-query";
import { useEffect, useRef, useState } from "react";

import { get } from "../api/http";
import type { Box, Word } from "../api/types";
import type { Draft } from "../bill/draft";
import { Failure, Notice } from "../ui/states";
import type { Mark } from "./marks";
import { t } from "./texts";

const SHARP_FROM_ZOOM = 2;

export interface Pointing {
  marks: Mark[];
  /** The key of the field, row or cell that a person points at. */
  lit?: string;
  onLight: (key?: string) => void;
  onChoose: (key: string) => void;
  onShown: () => void;
  /** While it has an active entry, a click on a word fills that. */
  draft: Draft;
}

interface Props extends Pointing {
  path: string;
  document: number;
  page: number;
  size: [number, number];
  zoom: number;
  /** Clockwise quarter turns. */
  turn: number;
}

const percent = (part: number, whole: number) => `${(100 * part) / whole}%`;

function placed([left, top, right, bottom]: Box, [width, height]: [number, number]) {
  return {
    left: percent(left, width),
    top: percent(top, height),
    width: percent(right - left, width),
    height: percent(bottom - top, height),
  };
}

const numbered = (words: Omit<Word, "index">[]) => words.map((word, index) => ({ ...word, index }));

function useWords(path: string, enabled: boolean) {
  return useQuery({
    queryKey: ["words", path],
    queryFn: async () => numbered(await get(`${path}/words`)),
    staleTime: Infinity,
    enabled,
  });
}

export function Page(props: Props) {
  const { path, page, size, zoom, turn, lit, draft, onLight } = props;
  const [broken, setBroken] = useState(false);
  const paper = useRef<HTMLDivElement>(null);
  const words = useWords(path, !!draft.active);
  useEffect(() => {
    if (paper.current?.matches(":hover")) return;
    paper.current
      ?.querySelector('[data-lit="true"]')
      ?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [lit]);
  if (broken)
    return <Notice tone="bad">{t("This page cannot be shown. Download the file.")}</Notice>;
  const [across, down] = turn % 2 ? [size[1], size[0]] : size;
  const picked = draft.active && draft.editAt(draft.active)?.picked?.words;
  return (
    <div className="sheet" style={{ width: percent(zoom, 1), aspectRatio: across / down }}>
      <div
        ref={paper}
        className="paper"
        style={{
          width: percent(size[0], across),
          height: percent(size[1], down),
          rotate: `${90 * turn}deg`,
        }}
      >
        <img
          src={zoom < SHARP_FROM_ZOOM ? path : `${path}?scale=2`}
          alt={t("Page {page}", { page })}
          onLoad={props.onShown}
          onError={() => setBroken(true)}
        />
        {/* The inputs of the bill do the same for the keyboard and for screen readers. */}
        <div aria-hidden onMouseDown={(event) => event.preventDefault()}>
          {props.marks.map(({ key, label, bbox, doubtful, isRow }) => (
            <span
              key={key}
              className={isRow ? "mark row" : "mark"}
              title={label}
              data-doubtful={doubtful}
              data-lit={key === lit || key === draft.active?.key}
              style={placed(bbox, size)}
              onMouseEnter={() => onLight(key)}
              onMouseLeave={() => onLight()}
              onClick={() => props.onChoose(key)}
            />
          ))}
          {draft.active &&
            words.data?.map((word) => (
              <span
                key={word.index}
                className="word"
                title={word.text}
                data-picked={picked?.includes(word)}
                style={placed(word.bbox, size)}
                onClick={() => draft.pick(props.document, page, word)}
              />
            ))}
        </div>
      </div>
      {draft.active && <Failure error={words.error} />}
      {draft.active && words.data?.length === 0 && (
        <Notice tone="info">{t("No words were read on this page. Type the value.")}</Notice>
      )}
    </div>
  );
}
