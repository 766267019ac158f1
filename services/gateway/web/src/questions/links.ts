export const runLink = (id: string, page = "/runs") => `${page}?run=${encodeURIComponent(id)}`;
