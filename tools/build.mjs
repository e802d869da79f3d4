// Bundles the named apps (by default all of them, and the tools) into dist/.
import { mkdirSync, readdirSync, rmSync } from 'node:fs';
import { promisify } from 'node:util';
import { transformFile } from '@swc/core';
import { build } from 'esbuild';
import cli from 'protobufjs-cli';

const GENERATED = 'libs/messages/src/generated';
const ENTRY_POINTS = {
  thornbill: {
    main: 'apps/thornbill/src/main.ts',
    'embedded-worker': 'libs/database/src/embedded/embedded-worker.ts',
  },
  tools: [
    'tools/src/index.ts',
    'tools/src/run-bench.ts',
    'tools/src/run-cluster.ts',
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
  rmSync(`dist/${target}`, { recursive: true, force: true });
  return build({
    entryPoints: ENTRY_POINTS[target] ?? { main: `apps/${target}/src/main.ts` },
    outdir: `dist/${target}`,
    bundle: true,
    splitting: true,
    packages: 'external',
    platform: 'node',
    format: 'esm',
    target: 'node20',
    keepNames: true,
    sourcemap: 'linked',
    logLevel: 'warning',
    plugins: [swc],
  });
}

await generateCodecs();
const named = process.argv.slice(2);
await Promise.all((named.length > 0 ? named : [...readdirSync('apps'), 'tools']).map(bundle));
