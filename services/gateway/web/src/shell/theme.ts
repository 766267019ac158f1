export const savedTheme = () => localStorage.getItem("theme") ?? "system";

export function applySavedTheme() {
  document.documentElement.dataset.theme = savedTheme();
}

export function saveTheme(theme: string) {
  localStorage.setItem("theme", theme);
  applySavedTheme();
}
