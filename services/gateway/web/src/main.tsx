import "@fontsource-variable/inter/wght.css";
import "./styles/index.css";

import { QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";

import { queries } from "./api/cache";
import { App } from "./shell/App";
import { applySavedTheme } from "./shell/theme";
import { language } from "./ui/language";

document.documentElement.lang = language;
applySavedTheme();
createRoot(document.getElementById("root") as HTMLElement).render(
  <StrictMode>
    <QueryClientProvider client={queries}>
      <App />
    </QueryClientProvider>
  </StrictMode>,
);
