import { translator } from "../ui/language";

export const t = translator({
  "Alfred cannot be reached.": "Alfred ist nicht erreichbar.",
  "The server answered {status}.": "Der Server hat mit {status} geantwortet.",
});
