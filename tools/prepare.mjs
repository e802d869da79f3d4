// Installs and builds whatever is out of date. It runs before any package exists, so it uses only Node.
import { execSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

process.chdir(join(import.meta.dirname, '..'));

function filesUnder(path) {
  if (!statSync(path).isDirectory()) return [path];
  return readdirSync(path).flatMap((name) =>
    name === 'generated' || name.endsWith('.test.ts') ? [] : filesUnder(join(path, name)),
  );
}

function runWhenChanged(inputs, stampFile, announcement, command) {
  const hash = createHash('sha256');
  for (const file of inputs.flatMap(filesUnder)) hash.update(file).update(readFileSync(file));
  const stamp = hash.digest('hex');
  if (existsSync(stampFile) && readFileSync(stampFile, 'utf8') === stamp) return;
  console.error(announcement);
  execSync(command, { stdio: ['ignore', 2, 2] });
  writeFileSync(stampFile, stamp);
}

runWhenChanged(
  ['package-lock.json'],
  'node_modules/.thornbill-stamp',
  'Installing packages…',
  'npm ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error',
);
runWhenChanged(
  ['package-lock.json', '.swcrc', 'tools', 'proto', 'apps', 'libs', 'bench'],
  'dist/.stamp',
  'Building…',
  'node tools/build.mjs',
);
