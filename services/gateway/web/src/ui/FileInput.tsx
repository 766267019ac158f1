import type { Ref } from "react";

interface Props {
  ref: Ref<HTMLInputElement>;
  onFiles: (files: FileList | null) => void;
}

/** A hidden file chooser, which a button opens by `ref`. The same file can be chosen twice. */
export function FileInput({ ref, onFiles }: Props) {
  return (
    <input
      ref={ref}
      type="file"
      multiple
      hidden
      onChange={({ target }) => {
        onFiles(target.files);
        target.value = "";
      }}
    />
  );
}
