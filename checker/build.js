// Bundles src/index.js into the Python package. With --check, only says whether the committed bundle is that build.
import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const read = (path) => readFileSync(here(path), "utf8").replaceAll("\r\n", "\n");
const BUNDLE = "../service/web/static/checker.js";

function notice(name) {
  const { version } = JSON.parse(read(`node_modules/${name}/package.json`));
  return `${name} ${version}\n\n${read(`node_modules/${name}/LICENSE`).trim()}`;
}

const notices = Object.keys(JSON.parse(read("package.json")).dependencies).map(notice);
const banner = ["Rollwarden's receipt checker, built from checker/ by `npm run build`. It includes:", ...notices];
const [{ text }] = buildSync({
  absWorkingDir: here("."),
  entryPoints: ["src/index.js"],
  bundle: true,
  minify: true,
  format: "iife",
  globalName: "Rollwarden",
  target: "es2020",
  legalComments: "none",
  banner: { js: `/*!\n${banner.join("\n\n")}\n*/` },
  write: false,
}).outputFiles;

// The offline receipt holds the bundle inside a script element, which either of these would break.
if (/<\/script|<!--/i.test(text)) throw new Error("The bundle cannot stand inside a script element.");

if (!process.argv.includes("--check")) {
  writeFileSync(here(BUNDLE), text);
} else if (read(BUNDLE) !== text) {
  console.error("service/web/static/checker.js is not what checker/ builds. Run `npm ci && npm run build` there.");
  process.exitCode = 1;
}
