// Installs and builds whatever is out of date. It runs before any package exists, so it uses only Node.
import { execSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

process.chdir(join(import.meta.dirname, '..'));

const CONSOLE = join('apps', 'web-ui', 'src');

function filesUnder(path) {
  if (!statSync(path).isDirectory()) return [path];
  return readdirSync(path).flatMap((name) =>
    name === 'generated' || name.endsWith('.test.ts') ? [] : filesUnder(join(path, name)),
  );
}

function runWhenChanged(files, stampFile, announcement, command) {
  const hash = createHash('sha256');
  for (const file of files) hash.update(file).update(readFileSync(file));
  const stamp = hash.digest('hex');
  if (existsSync(stampFile) && readFileSync(stampFile, 'utf8') === stamp) return;
  if (command !== undefined) {
    console.error(announcement);
    execSync(command, { stdio: ['ignore', 2, 2] });
  }
  writeFileSync(stampFile, stamp);
}

// npm links its temporary clone into the global folder while it is still filling that folder.
if (process.env._PACOTE_NO_PREPARE_ && process.env.npm_config_global === 'true') {
  console.error(
    'npm cannot build a git URL for a global install. Run `npm pack <url>`, and install its file.',
  );
  process.exit(1);
}

// npm runs this script at the end of its own installs too, that from a git URL among them.
const isJustInstalled =
  ['install', 'ci'].includes(process.env.npm_command) && existsSync('node_modules/esbuild');

runWhenChanged(
  ['package-lock.json'],
  'node_modules/.thornbill-stamp',
  'Installing packages…',
  isJustInstalled
    ? undefined
    : 'npm ci --global=false --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error',
);
// The image's build keeps the packages in a layer of their own.
if (process.argv.includes('--packages-only')) process.exit();

runWhenChanged(
  ['package-lock.json', '.swcrc', 'tools', 'proto', 'apps', 'libs', 'bench']
    .flatMap(filesUnder)
    .filter((file) => !file.startsWith(CONSOLE)),
  'dist/.stamp',
  'Building…',
  'node tools/build.mjs',
);
runWhenChanged(
  ['package-lock.json', 'apps/web-ui', 'libs/dashboards', 'libs/model'].flatMap(filesUnder),
  'dist/.console-stamp',
  'Building the console…',
  'node node_modules/vite/bin/vite.js build apps/web-ui',
);
