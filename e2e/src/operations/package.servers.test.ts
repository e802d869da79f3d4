import { ServiceProcess } from '@thornbill/tools';
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { succeed } from '../harness/commands.js';

const PASSWORD = 'first password';
const folder = mkdtempSync(join(tmpdir(), 'thornbill-package-'));
afterAll(() => rmSync(folder, { recursive: true }), 60_000);

// As in a user's shell, where npm has not set its variables.
const env = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^npm_[a-z]/.test(name) || /registry|cache/.test(name),
  ),
);
const npm = (args: string[], cwd: string) =>
  succeed('npm', [...args, '--prefer-offline', '--no-audit', '--no-fund'], { cwd, env });

async function runsThePlatform(command: string, cwd: string) {
  const service = new ServiceProcess(
    'thornbill',
    { THORNBILL_TENANT_PASSWORD: PASSWORD },
    { command: [command, 'start'], cwd },
  );
  try {
    const url = (await service.ready).url('http');
    const page = await fetch(url);
    expect([page.status, await page.text()]).toEqual([200, expect.stringContaining('<html')]);
    const login = ['--username', 'tenant@thornbill.local', '--password', PASSWORD];
    expect(
      await succeed(command, ['check', '--url', url, ...login, '--mqtt', service.url('mqtt')]),
    ).toContain('mqtt: stored');
    expect(existsSync(join(cwd, 'data/secret-key'))).toBe(true);
    expect(await service.stop()).toBe(0);
  } finally {
    await service.stop('SIGKILL');
  }
}

test.concurrent(
  "installed from `npm pack`'s file, it runs the platform and its console",
  async () => {
    const prefix = mkdtempSync(join(folder, 'packed-'));
    await npm(['pack', '--pack-destination', prefix], '.');
    await npm(
      ['install', '--global', '--prefix', prefix, join(prefix, readdirSync(prefix)[0])],
      prefix,
    );
    expect(readdirSync(join(prefix, 'lib/node_modules/thornbill')).sort()).toEqual([
      ...['LICENSE', 'README.md', 'dist', 'node_modules', 'package.json'],
    ]);
    await runsThePlatform(join(prefix, 'bin/thornbill'), prefix);
  },
  600_000,
);

test.concurrent(
  'installed from a git URL, it does too',
  async () => {
    // The files as they are now, committed or not. Taking only those that `docker build` gets shows
    // that they are enough for it too.
    const context = readFileSync('docker/Dockerfile.dockerignore', 'utf8').match(/(?<=^!).*/gm);
    const repository = join(folder, 'repository');
    const files = await succeed('git', [
      'ls-files',
      '--cached',
      '--others',
      '--exclude-standard',
      ...context,
    ]);
    for (const file of files.split('\n').filter(existsSync)) cpSync(file, join(repository, file));
    const author = ['-c', 'user.name=test', '-c', 'user.email=test@example.com'];
    for (const args of [['init'], ['add', '.'], [...author, 'commit', '--message', 'Snapshot']])
      await succeed('git', args, { cwd: repository });

    const project = mkdtempSync(join(folder, 'project-'));
    await npm(['install', '--prefix', project, `git+file://${repository}`], project);
    await runsThePlatform(join(project, 'node_modules/.bin/thornbill'), project);
  },
  600_000,
);
