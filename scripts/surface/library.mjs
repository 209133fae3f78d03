import { readFileSync } from "node:fs";
import { join } from "node:path";
import { API, ModuleKind } from "typescript/sync";
import { Declarations } from "./declarations.mjs";

const OPTIONS = { strict: true, module: ModuleKind.NodeNext, types: ["node"], skipLibCheck: true };

/** Calls `read` with a type checker, and each subpath's name and built declarations. A JSON file has none. */
export function withEntryPoints(root, read) {
  const { exports } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  const subpaths = Object.entries(exports).map(([subpath, { types }]) => ({
    name: `holdpoint${subpath.slice(1)}`,
    file: types && join(root, types),
  }));
  const api = new API({ cwd: root });
  try {
    const program = api.createProgram(
      subpaths.flatMap(({ file }) => file ?? []),
      OPTIONS,
    );
    const entryPoints = subpaths.map((each) => ({
      ...each,
      sourceFile: each.file && program.getSourceFile(each.file),
    }));
    return read(program.getProject().checker, entryPoints);
  } finally {
    api.close();
  }
}

/** The exports of each subpath, and the types that they lead to. */
export function librarySurface(root) {
  return withEntryPoints(root, (checker, entryPoints) => {
    const declarations = new Declarations(checker);
    const entries = entryPoints.map(({ name, file, sourceFile }) => ({
      name,
      file,
      exports: sourceFile ? declarations.exportsOf(sourceFile) : [],
    }));
    return { entries, types: declarations.definitions() };
  });
}
