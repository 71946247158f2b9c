// The switch between light and dark. The browser remembers the choice for every report.

import { iconButton } from "./dom.js";

const THEME_KEY = "waybench-theme";

/** A page in a sandboxed frame is refused storage, and then forgets. */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
}

export function themeButton() {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const { dataset } = document.documentElement;
  dataset.theme = withStorage((storage) => storage.getItem(THEME_KEY)) ?? "";
  const announce = () => dispatchEvent(new Event("themechange"));
  system.addEventListener("change", announce);
  return iconButton("theme", "Switch between light and dark", () => {
    const isDark = dataset.theme ? dataset.theme === "dark" : system.matches;
    dataset.theme = isDark ? "light" : "dark";
    withStorage((storage) => storage.setItem(THEME_KEY, dataset.theme));
    announce();
  });
}
