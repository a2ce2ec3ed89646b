import { type Appearance, onAppearance } from "../host";

const LIGHT = matchMedia("(prefers-color-scheme: light)");
const CONTRAST = matchMedia("(prefers-contrast: more)");

function systemTheme() {
  if (CONTRAST.matches) return "high_contrast";
  return LIGHT.matches ? "light" : "dark";
}

/** Keeps the theme and motion of <html> in step with the settings and the system. The shell does the scale. */
export function followAppearance(first: Appearance) {
  let current = first;
  const apply = () => {
    const { dataset } = document.documentElement;
    dataset.theme = current.theme === "system" ? systemTheme() : current.theme;
    dataset.motion = current.reduced_motion ? "reduced" : "full";
  };
  apply();
  for (const query of [LIGHT, CONTRAST]) query.addEventListener("change", apply);
  onAppearance((next) => {
    current = next;
    apply();
  });
}
