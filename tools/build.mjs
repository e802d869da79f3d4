// Bundles the named apps (all of them by default) into dist/<app>/.
import { mkdirSync, readdirSync } from 'node:fs';
import { promisify } from 'node:util';
import { transformFile } from '@swc/core';
import { build } from 'esbuild';
import cli from 'protobufjs-cli';

const GENERATED = 'libs/messages/src/generated';
const APPS_WITH_EMBEDDED_DATABASE = ['thornbill'];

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

// esbuild alone drops the decorator metadata that Nest and TypeORM read.
const swc = {
  name: 'swc',
  setup(bundler) {
    bundler.onLoad({ filter: /\.ts$/ }, async ({ path }) => ({
      contents: (await transformFile(path, { sourceMaps: 'inline' })).code,
    }));
  },
};

function bundle(app) {
  const entryPoints = { main: `apps/${app}/src/main.ts` };
  if (APPS_WITH_EMBEDDED_DATABASE.includes(app)) {
    entryPoints['embedded-worker'] = 'libs/database/src/embedded/embedded-worker.ts';
  }
  return build({
    entryPoints,
    outdir: `dist/${app}`,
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
await Promise.all((named.length > 0 ? named : readdirSync('apps')).map(bundle));
