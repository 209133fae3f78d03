import { readFileSync } from "node:fs";
import { join } from "node:path";
import { API, ModuleKind } from "typescript/sync";
import { Declarations } from "./declarations.mjs";

const OPTIONS = { strict: true, module: ModuleKind.NodeNext, types: ["node"], skipLibCheck: true };

/** The exports of each subpath, and the types that they lead to. */
export function librarySurface(root) {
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
    const declarations = new Declarations(program.getProject().checker);
    const entries = subpaths.map(({ name, file }) => ({
      name,
      file,
      exports: file ? declarations.exportsOf(program.getSourceFile(file)) : [],
    }));
    return { entries, types: declarations.definitions(), words: [...declarations.words] };
  } finally {
    api.close();
  }
}
