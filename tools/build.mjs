// Bundles the named apps (by default all of them, and the tools) into dist/.
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { transformFile } from '@swc/core';
import { build } from 'esbuild';
import peggy from 'peggy';
import cli from 'protobufjs-cli';

const GENERATED = 'libs/messages/src/generated';
const SCRIPT_WORKER = { 'script-worker': 'libs/scripting/src/js/script-worker.ts' };
const WORKERS = {
  ...SCRIPT_WORKER,
  'history-worker': 'libs/telemetry/src/history/history-worker.ts',
};
const ENTRY_POINTS = {
  'tb-core': { main: 'apps/tb-core/src/main.ts', ...WORKERS },
  'tb-rule-engine': { main: 'apps/tb-rule-engine/src/main.ts', ...WORKERS },
  'js-executor': { main: 'apps/js-executor/src/main.ts', ...SCRIPT_WORKER },
  thornbill: {
    main: 'apps/thornbill/src/main.ts',
    'embedded-worker': 'libs/database/src/embedded/embedded-worker.ts',
    ...WORKERS,
  },
  'web-ui': { main: 'apps/web-ui/server/main.ts' },
  tools: [
    'tools/src/index.ts',
    'tools/src/run-bench.ts',
    'tools/src/run-cluster.ts',
    'tools/src/write-api-types.ts',
    'tools/src/write-docs.ts',
  ],
};

async function generateCodecs() {
  mkdirSync(GENERATED, { recursive: true });
  const protos = readdirSync('proto').map((name) => `proto/${name}`);
  const unused = ['create', 'verify', 'convert', 'delimited', 'typeurl', 'service'];
  await promisify(cli.pbjs.main)([
    ...['--target', 'static-module', '--wrap', 'esm', '--force-number', '--null-semantics'],
    ...unused.map((feature) => `--no-${feature}`),
    ...['--out', `${GENERATED}/proto.js`, ...protos],
  ]);
  await promisify(cli.pbts.main)(['--out', `${GENERATED}/proto.d.ts`, `${GENERATED}/proto.js`]);
}

function generateTbelParser() {
  const folder = 'libs/scripting/src/tbel';
  // The cache keeps parsing linear however the script is nested.
  const parser = peggy.generate(readFileSync(`${folder}/tbel.peggy`, 'utf8'), {
    output: 'source',
    format: 'es',
    cache: true,
  });
  mkdirSync(`${folder}/generated`, { recursive: true });
  writeFileSync(`${folder}/generated/parser.js`, parser);
  writeFileSync(
    `${folder}/generated/parser.d.ts`,
    `export function parse(text: string): unknown;
     export class SyntaxError extends Error { found: string | null; location: { start: { line: number; column: number } } }`,
  );
}

const transformed = new Map();

// esbuild alone drops the decorator metadata that Nest and TypeORM read.
const swc = {
  name: 'swc',
  setup(bundler) {
    bundler.onLoad({ filter: /\.ts$/ }, async ({ path }) => {
      if (!transformed.has(path))
        transformed.set(path, transformFile(path, { sourceMaps: 'inline' }));
      return { contents: (await transformed.get(path)).code };
    });
  },
};

function bundle(target) {
  const outdir = `dist/${target}`;
  mkdirSync(outdir, { recursive: true });
  // Vite builds the console's `public` folder.
  for (const name of readdirSync(outdir).filter((name) => name !== 'public')) {
    rmSync(`${outdir}/${name}`, { recursive: true });
  }
  return build({
    entryPoints: ENTRY_POINTS[target] ?? { main: `apps/${target}/src/main.ts` },
    outdir,
    bundle: true,
    splitting: true,
    packages: 'external',
    platform: 'node',
    format: 'esm',
    target: 'node20',
    sourcemap: 'linked',
    logLevel: 'warning',
    plugins: [swc],
  });
}

generateTbelParser();
await generateCodecs();
const named = process.argv.slice(2);
await Promise.all((named.length > 0 ? named : [...readdirSync('apps'), 'tools']).map(bundle));
