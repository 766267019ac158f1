import { useEffect, useEffectEvent, useState } from "react";

const EVENTS = ["dragover", "dragleave", "drop"] as const;

/** Takes files dropped anywhere on the window. True while some are held over it. */
export function useDroppedFiles(onDrop: (files: FileList) => void) {
  const [dragging, setDragging] = useState(false);
  const onDrag = useEffectEvent((event: DragEvent) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    setDragging(event.type === "dragover");
    if (event.type === "drop") onDrop(event.dataTransfer.files);
  });
  useEffect(() => {
    const stop = new AbortController();
    for (const name of EVENTS) {
      window.addEventListener(name, (event) => onDrag(event), { signal: stop.signal });
    }
    return () => stop.abort();
  }, []);
  return dragging;
}
