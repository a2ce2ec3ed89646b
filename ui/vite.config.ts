import { fileURLToPath } from "node:url";
import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [react()],
  resolve: { alias: { "@contracts": fileURLToPath(new URL("../contracts/generated/contracts.ts", import.meta.url)) } },
  // The CSP allows no `data:` fonts, so nothing is inlined.
  build: { target: "safari16.4", assetsInlineLimit: 0, reportCompressedSize: false, chunkSizeWarningLimit: 1000 },
  worker: { format: "es" },
});
