import { useSession } from "../api/session";

/** Whether the user may see everyone's runs, and what Alfred has learned from them. */
export const useSeesAll = () =>
  useSession().roles.some((role) => ["approver", "admin"].includes(role));
